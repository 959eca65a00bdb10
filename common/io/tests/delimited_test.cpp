#include <cmath>

#include "common/io/tests/expectations.hpp"

namespace apod::testing {
namespace {

const Positions kTwoPoints = {{1.5, -2.25, 3}, {4004.5, 5, 6.125}};

TEST(Delimited, ReadsTheSamePointsHoweverTheyWereSaved) {
  for (const char* text : {
           "1.5,-2.25,3\n4004.5,5,6.125",
           "1.5 , -2.25 , 3\r\n\r\n4004.5 , 5 , 6.125\r\n,,\r\n",
           "1.5,-2.25,3\r4004.5,5,6.125\r",
           "  1.5e+000  -2.25\t+3 \n4.0045E3 5. 6.125 # the last\n",
           "1.5\t-2.25\t3\tpoint 7\n4004.5\t5\t6.125\tpoint 8\n",
           "1.5|-2.25|3\n4004.5|5|6.125\n",
           "1,5;-2,25;3;\n4004,5;5;6,125;\n",
           "1,5 -2,25 3\n4004,5 5 6,125\n",
           "1,5;-2,25;3\n4.004,5;5;6,125\n",
           "1,5;\u22122,25;3\n4\u00a0004,5;5;6,125\n",
           "\"1,5\",\"-2,25\",3\n\"4004,5\",5,\"6,125\"\n",
           "1.5,-2.25,3\n\"4,004.5\",5,6.125\n",
           "\xef\xbb\xbfx,y,z\n1.5,-2.25,3\n4004.5,5,6.125\n",
           "sep=;\nx;y;z\n1,5;-2,25;3\n4004,5;5;6,125\n",
           "Scan 3 of 5\n# a comment\n\nX (m),Y (m),Z (m)\n1.5,-2.25,3\n% another\n4004.5,5,6.125\n",
           "Scan of 12 March 2024\n1920 1080\nSite 3 4\nx y z\n1.5 -2.25 3\n4004.5 5 6.125\n",
           "x [m] y [m] z [m]\n1.5 -2.25 3\n4004.5 5 6.125\n",
           "x,y,z\nm,m,m\n1.5,-2.25,3\n4004.5,5,6.125\n",
           "2\n1.5 -2.25 3\n4004.5 5 6.125\n",
           "1\n1.5 -2.25 3\n1\n4004.5 5 6.125\n",
           "2\nwater\nO 1.5 -2.25 3\nH 4004.5 5 6.125\n",
           "id,Z,note,Y,X\n0,3,\"a, \"\"b\"\"\nc\",-2.25,1.5\n1,6.125,,5,4004.5\n",
           "\"t\",\"Points:0\",\"Points:1\",\"Points:2\"\n9,1.5,-2.25,3\n9,4004.5,5,6.125\n",
           "Points_2,Points_1,Points_0\n3,-2.25,1.5\n6.125,5,4004.5\n",
           "//Y,X,Z\n2\n-2.25,1.5,3\n5,4004.5,6.125\n",
           "# z y x\n3 -2.25 1.5\n6.125 5 4004.5\n",
           "\"Z\",\"Y\",\"X\"\n3 -2.25 1.5\n6.125 5 4004.5\n",
           "Northing,Easting,Elevation\n-2.25,1.5,3\n5,4004.5,6.125\n",
           "x,y,height,z\n1.5,-2.25,0,3\n4004.5,5,0,6.125\n",
       }) {
    EXPECT_EQ(points_in(text), kTwoPoints) << text;
  }
}

TEST(Delimited, ReadsUtf16InBothOrdersWithOrWithoutItsMark) {
  for (const std::u16string text :
       {u"\ufeffx,y,z,é\r\n1.5,-2.25,3,😀\r\n4004.5,5,6.125,b", u"1.5\t-2.25\t3\n4004.5\t5\t6.125"}) {
    std::string little, big;
    for (const char16_t unit : text) {
      little += packed(unit);
      big += packed<std::endian::big>(unit);
    }
    EXPECT_EQ(points_in(little), kTwoPoints);
    EXPECT_EQ(points_in(big), kTwoPoints);
    EXPECT_THAT(refusal_of(little.substr(0, little.size() - 1)), HasSubstr("truncated"));
  }
}

TEST(Delimited, TwoColumnsAre2D) {
  const Cloud cloud = load_cloud_bytes("1 2\n3 4\n", "f").cloud;
  EXPECT_TRUE(cloud.is_2d);
  EXPECT_EQ(positions_of(cloud), (Positions{{1, 2, 0}, {3, 4, 0}}));
}

TEST(Delimited, KeepsLabelsThatAreNumbersOrWords) {
  const Cloud cloud = load_cloud_bytes("x,y,z,Kind,w\n0,0,1,100000,2\n0,0,2,car,\n0,0,3,100000,4\n", "f").cloud;
  ASSERT_NE(cloud.attribute("kind"), nullptr);
  EXPECT_THAT(cloud.attribute("kind")->words, ElementsAre("100000", "car"));
  EXPECT_THAT(cloud.attribute("kind")->values, ElementsAre(0, 1, 0));
  EXPECT_TRUE(std::isnan(cloud.attribute("w")->values[1]));
}

TEST(Delimited, TellsUnnamedNormalsFromColours) {
  EXPECT_THAT(load_cloud_bytes("5 2 3 0 -1 0\n4 5 6 0.6 0 0.8\n", "f").cloud.nx, ElementsAre(0, 0.6));
  EXPECT_FALSE(load_cloud_bytes("5 2 3 0 1 0\n4 5 6 1 0 0\n", "f").cloud.has_normals());
}

TEST(Delimited, CountsNonFinitePointsAloud) {
  const LoadedCloud loaded = load_cloud_bytes("nan 0 0\n1 2 3\n0 -inf 0\n1.#QNAN 0 0\n", "f");
  EXPECT_EQ(positions_of(loaded.cloud), (Positions{{1, 2, 3}}));
  EXPECT_THAT(loaded.dropped_rows, ElementsAre(0, 2, 3));
  EXPECT_THAT(loaded.notices, ElementsAre("f: dropped 3 non-finite points of 4"));
}

TEST(Delimited, AnAmbiguousFileNamesTheOptionThatSettlesIt) {
  const std::string marks = "1,234\t5,678\n2,345\t6,789\n";
  EXPECT_THAT(refusal_of(marks), AllOf(HasSubstr("line 1"), HasSubstr("--decimal")));
  EXPECT_EQ(points_in(marks, "f", {.decimal = "comma"})[0], (Position{1.234, 5.678, 0}));
  EXPECT_EQ(points_in(marks, "f", {.decimal = "point"})[0], (Position{1234, 5678, 0}));

  const std::string numbered = "1 0.5 0.6 0.7\n2 1.5 1.6 1.7\n3 2.5 2.6 2.7\n";
  EXPECT_THAT(refusal_of(numbered), HasSubstr("--columns 2,3,4"));
  EXPECT_EQ(points_in(numbered, "f", {.columns = "2,3,4"})[0], (Position{0.5, 0.6, 0.7}));

  const std::string unnamed = "a,b,c,d\n9,7,3,4\n";
  EXPECT_THAT(refusal_of(unnamed), HasSubstr("--columns"));
  EXPECT_EQ(points_in(unnamed, "f", {.columns = "D, b,c"})[0], (Position{4, 7, 3}));
  EXPECT_THAT(refusal_of(unnamed, "f", {.columns = "a,b,e"}), HasSubstr("the columns are: a, b, c, d"));

  EXPECT_THAT(refusal_of("x,y,X\n1,2,3\n"), HasSubstr("could both be x"));
  EXPECT_THAT(refusal_of("0,1,2\n0.5,0.6,0.7\n"), HasSubstr("--skip-rows 1"));

  for (const std::string header : {"", "x,y,z\n"}) {
    EXPECT_THAT(refusal_of(header + "1,5,-2,25,3,0\n"), HasSubstr("--decimal comma"));
    EXPECT_EQ(points_in(header + "1,5,-2,25,3,0\n", "f", {.decimal = "comma"})[0], kTwoPoints[0]);
  }
  EXPECT_EQ(points_in("1,5,-2,25,3,0\n", "f", {.decimal = "point"})[0], (Position{1, 5, -2}));
}

TEST(Delimited, NoBadRowPassesInSilence) {
  const std::pair<const char*, const char*> cases[] = {
      {"1,2,3\n4,five,6\n7,8,9\n", "f: line 2: column2 is \"five\""},
      {"1,2,3x\n4,5,6\n7,8,9\n", "f: line 1: column3 is \"3x\""},
      {"1,2,3m\n4,5,6m\n", "f: line 1: column3 is \"3m\""},
      {"#N/A,2,3\n4,5,6\n", "f: line 1: column1 is \"#N/A\""},
      {"x,y,z\na,b,c\n4,5,6\n", "f: line 2: x is \"a\""},
      {"x,y,z\n1,,3\n", "f: line 2: y is empty"},
      {"x,y,z\n1,2,1e999\n", "f: line 2: z is \"1e999\""},
      {"1 2 3\n4 5 6\n7 8", "f: line 3: \"7 8\" has 2 cells"},
      {"1 2\n4 5 6\n7 8 9\n", "f: line 1: \"1 2\" has 2 cells"},
      {"1 2 3\n4 5 6\n7 8 9 10\n", "f: line 3: \"7 8 9 10\" has 4 cells"},
      {"1,2,3\nx,y,z\n4,5,6\n", "f: line 2: column1 is \"x\""},
      {"3\n1 2 3\n4 5 6\n", "promises 3 points, but the file holds 2"},
      {"1\n1 2 3\n4 5 6\n", "--skip-rows"},
      {"x,y,z,n\n1,2,3,\"open\n4,5,6,b\n", "never closed"},
      {"Dear reader,\nthis is a letter.\n", "f: line 1: unknown format"},
  };
  for (const auto& [text, message] : cases) EXPECT_THAT(refusal_of(text), HasSubstr(message));
}

TEST(Delimited, AControlCharacterInANameDoesNotMakeAHeaderOfATitle) {
  const LoadedCloud loaded = load_cloud_bytes("scan\nX;Y\rm\na;b;1;2\nc;d;3;4\n", "f");
  EXPECT_EQ(positions_of(loaded.cloud), (Positions{{1, 2, 0}, {3, 4, 0}}));
  EXPECT_THAT(loaded.notices, ElementsAre(HasSubstr("passed over 2 lines"), HasSubstr("2D")));
}

TEST(Delimited, AHeaderAloneIsAnEmptyCloud) {
  EXPECT_THAT(points_in("x,y,z\n"), IsEmpty());
  EXPECT_THAT(points_in("x y z\n"), IsEmpty());
  EXPECT_THAT(points_in(""), IsEmpty());
}

}  // namespace
}  // namespace apod::testing
