#include <gmock/gmock.h>

#include "common/base/error.hpp"
#include "common/text/csv.hpp"
#include "common/text/encoding.hpp"
#include "common/text/table.hpp"
#include "common/text/unicode.hpp"

namespace apod {
namespace {

TEST(Measurements, HaveThreeDigits) { EXPECT_EQ(three_digits(0.012345), "0.0123"); }

TEST(Encodings, BecomeUtf8) {
  EXPECT_EQ(as_utf8("Zo\xeb"), "Zoë");
  EXPECT_EQ(as_utf8("\xef\xbb\xbfZoë"), "Zoë");
  EXPECT_EQ(as_utf8(std::string_view("\xff\xfeZ\0o\0\xeb\0", 8)), "Zoë");
}

TEST(Unicode, SpellingsOfANameShareAKey) {
  EXPECT_EQ(name_key("Zoe  D'Ete"), "zoedete");
  if (!APOD_HAVE_UTF8PROC) {
    EXPECT_THAT([] { name_key("Zoë"); }, ::testing::ThrowsMessage<MachineError>(::testing::HasSubstr("utf8proc")));
    GTEST_SKIP() << "needs utf8proc";
  }
  for (const char* name : {"Zoë  D'Été", "ZOE\u0308 d-ete", "Ｚｏｅ\u3000Ｄｅｔｅ", "Zoe\u00a0De\u200bte"}) {
    EXPECT_EQ(name_key(name), "zoedete") << name;
  }
  EXPECT_NE(name_key("学生一"), name_key("学生二"));
  EXPECT_NE(name_key("कमल"), name_key("कमला"));
  EXPECT_EQ(composed("Zoe\u0308"), "Zoë");
}

TEST(Csv, ReadsWhatItWrites) {
  const std::string odd = "a,\"b\"\r\nc";
  const Csv csv = parse_csv(csv_cell(odd) + "," + csv_cell(" d") + "\r\ne\rf\n");
  ASSERT_EQ(csv.rows.size(), 3U);
  EXPECT_EQ(csv.rows[0].cells[0].text, odd);
  EXPECT_EQ(csv.rows[0].cells[1].text, " d");
  EXPECT_EQ(csv.rows[2].line, 4);
  EXPECT_FALSE(csv.quote_left_open);
  EXPECT_TRUE(parse_csv("a,\"b\nc").quote_left_open);
}

}  // namespace
}  // namespace apod
