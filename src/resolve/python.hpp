#pragma once

#include "resolve/sources.hpp"

// conda supplies the interpreter and goes first; PyPI is solved around it.
namespace fatwood {

Inputs conda_inputs(const SourceContext& context);
LockedPackages solve_conda(const SourceContext& context, const Pins& pins, const Lock& lock);

Inputs pypi_inputs(const SourceContext& context);
LockedPackages solve_pypi(const SourceContext& context, const Pins& pins, const Lock& lock);

// "3.11"; empty where the environment has no Python.
std::string python_of(const SourceContext& context, const Lock& lock);

}  // namespace fatwood
