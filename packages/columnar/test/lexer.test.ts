import { expect, test } from "vitest";
import { formatSchema, parseInstant, parseSchema, readToken, timeZoneOf } from "../src/index.ts";

function tokensOf(source) {
  const found = [];
  for (let token = readToken(source, 0); token.kind !== "end"; token = readToken(source, token.end))
    found.push(`${token.kind} ${token.text}`);
  return found;
}

// The answers follow Spark's grammar, SqlBaseLexer.g4.
test.each([
  ["a -- b\nc", ["word a", "word c"]],
  ["a -- b\\\nc\nd", ["word a", "word d"]],
  ["a /* b /* c */ d */ e", ["word a", "word e"]],
  ["/* /*+ b */ c", ["word c"]],
  ["/*/ a", ["unclosed /*/ a"]],
  [String.raw`'a''b' "c""\"" '\n\u00e9\101\%\q'`, ["string a'b", 'string c""', "string \néA\\%q"]],
  [String.raw`r'a\' R"b"'c'`, ["string a\\", "string b", "string c"]],
  ["`a``\\`.b", ["name a`\\", "symbol .", "word b"]],
  [String.raw`'a\'`, [String.raw`unclosed 'a\'`]],
  ["1L 2.5e-3bd 1. 1x 1e", ["number 1L", "number 2.5e-3bd", "number 1.", "word 1x", "word 1e"]],
  ["THEN.5 t.1a", ["word THEN", "number .5", "word t", "symbol .", "word 1a"]],
  ["<=>!>|>>>>", ["symbol <=>", "symbol !>", "symbol |>", "symbol >>>"]],
])("the tokens of %j", (source, expected) => {
  expect(tokensOf(source)).toEqual(expected);
});

test("schema text has Spark's comments and strings", () => {
  const schema = parseSchema(String.raw`a int comment 'it''s\n' "so", -- one, two
    2020 /* int, */ array<array<struct<>>> comment r'C:\new'`);
  expect(formatSchema(schema)).toBe("a int, `2020` array<array<struct<>>>");
  expect(schema.fields.map(({ metadata }) => metadata.get("comment"))).toEqual(["it's\nso", "C:\\new"]);
});

test.each([
  ["GMT+3", 10_800],
  ["utc-3", -10_800],
  ["+5:30", 19_800],
  ["+0530", 19_800],
  ["EST", -18_000],
  ["asia/tokyo", 32_400],
])("the zone %s is %i seconds east in 1940", (name, offset) => {
  expect(parseInstant("1940-07-01T00:00:00Z") - parseInstant("1940-07-01T00:00:00", name)).toBe(BigInt(offset * 1e9));
});

test.each(["+19:00", "+01:60", "Mars/Olympus", "", 2])("%j is no zone", (name) => {
  expect(() => timeZoneOf(name)).toThrow(expect.objectContaining({ code: "INVALID_OPTION" }));
});
