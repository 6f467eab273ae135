#pragma once

#include "base/text.hpp"

// The one judgement of what a credential is. What only says where one is kept is none: a file's path, a secret's name,
// or a reference such as ${TOKEN}, Spark's ${env:TOKEN} or Databricks' {{secrets/scope/key}}.
namespace fatwood {

// For a variable, a Spark or Hadoop setting, a Java property or an option: by its name, or by what its value holds.
bool is_credential(std::string_view name, std::string_view value);

// Whether a value under this name could be one: for a value that is not known, or that costs nothing to hide.
bool names_a_credential(std::string_view name);

// Whether the value gives itself away, as a private key and the tokens of well-known services do.
bool is_token(std::string_view value);

// Whether the text has one inside: in an address, assigned as in `-Dx.password=...`, or in the shape of a known token.
bool holds_credential(std::string_view text);

// Whether the value is made of references alone.
bool is_reference(std::string_view value);

// Every address in the text without its credentials: `user:password@`, a token for a user, conda's `/t/TOKEN`, and
// parameters such as `sig` with those that only accompany a signature. The rest stays, as in ssh://git@host,
// abfss://container@account and #sha256=...
std::string with_public_addresses(std::string_view text);

// For people to read: `mask` stands for whatever is assigned to a credential's name or has a token's shape.
std::string with_credentials_masked(std::string_view text, std::string_view mask);

}  // namespace fatwood
