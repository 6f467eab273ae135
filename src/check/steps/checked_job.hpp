#pragma once

#include "check/steps/check.hpp"
#include "spark/submit_line.hpp"

namespace fatwood {

// The jars, main class and settings of a spark-submit command line.
CheckedJob checked_job_of(const SubmitLine& line);

}  // namespace fatwood
