#pragma once

#include <functional>
#include <string>

#include "lib/chain/build.hpp"
#include "lib/components/arguments.hpp"
#include "lib/formats/toml/reader.hpp"
#include "tests/support/run.hpp"

namespace psim::test {

// Calls `use` as a builder whose parameter `reflections` has this text, and whose cross-sections are 0.
inline void with_arguments(const std::string& reflections, const std::function<void(const Arguments&)>& use) {
  static const std::function<void(const Arguments&)>* user = nullptr;
  user = &use;
  const ComponentType reader{.parameters = {{"reflections", "", "", Domain::kText, ""},
                                            {"sigma_abs", "", 0.0, Domain::kAny, ""},
                                            {"sigma_inc", "", 0.0, Domain::kAny, ""}},
                             .build = [](Arguments& arguments) {
                               (*user)(arguments);
                               return Kernel{};
                             }};
  Chain chain = build_chain(parse_toml_instrument(component("sample", "Arm"), "test.toml"), options());
  chain.instances[0].type = &reader;
  chain.instances[0].arguments = {{reflections}, {0.0}, {0.0}};
  build_kernels(chain, nullptr);
}

}  // namespace psim::test
