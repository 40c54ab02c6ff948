#include "lib/cli/report/component_reference.hpp"

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "lib/cli/report/json.hpp"

namespace psim {
namespace {

const ComponentType kDocumentedType{
    .name = "Thing",
    .summary = "A thing",
    .parameters = {{"l", "m", kRequired, Domain::kPositive, "Length, |z|"},
                   {"repeat", "", 2.0, Domain::kCount, "Passes"},
                   {"label", "", "none", Domain::kText, "Title"},
                   {"radius", "m", kUnset, Domain::kAny, "Radius"}},
    .example = "l = 1",
    .outputs = {"order"},
};

TEST(ComponentReference, ShowsKeysAsAFileSpellsThem) {
  EXPECT_EQ(component_page(kDocumentedType), R"(Thing: A thing.

parameter  unit  default   values     meaning
l          m     required  > 0        Length, |z|
repeat_          2         1, 2, ...  Passes
label            "none"    text       Title
radius     m     unset     any        Radius

Its `extend` also sees `order`.

Example:

[[component]]
name = "thing"
type = "Thing"
l = 1
)");
}

TEST(ComponentReference, InMarkdownLinksAndEscapes) {
  const std::string page = component_reference_markdown({&kDocumentedType});
  EXPECT_THAT(page, ::testing::HasSubstr("| [Thing](#thing) | A thing |\n\n## Thing\n"));
  EXPECT_THAT(page, ::testing::HasSubstr("| l | m | required | > 0 | Length, \\|z\\| |\n"));
}

TEST(ComponentReference, InJsonTellsRequiredFromUnset) {
  const auto parameters =
      nlohmann::json::parse(component_types_json({&kDocumentedType}))["Thing"]["parameters"];
  EXPECT_TRUE(parameters["l"]["required"].get<bool>());
  EXPECT_FALSE(parameters["radius"]["required"].get<bool>());
  EXPECT_TRUE(parameters["radius"]["default"].is_null());
  EXPECT_EQ(parameters["repeat_"]["default"].get<double>(), 2);
  EXPECT_EQ(parameters["label"]["default"].get<std::string>(), "none");
}

}  // namespace
}  // namespace psim
