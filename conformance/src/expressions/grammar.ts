import type { Random } from "../random.ts";

// What random expressions are made of. In a form, `$name` stands for a term of that sort.

const list = (strings: TemplateStringsArray): string[] => strings.raw[0]!.split(/\s*(?:;|\n)\s*/).filter(Boolean);
const calls = (names: string, ...signatures: string[]): string[] =>
  names.split(/\s+/).flatMap((name) => signatures.map((args) => `${name}(${args})`));
const infix = (operators: string, left: string, right = left): string[] =>
  operators.split(" ").map((operator) => `(${left} ${operator} ${right})`);

/** Each column, with the values that its rows draw from. The first three are mild. */
export const COLUMNS: Readonly<Record<string, readonly [type: string, values: readonly string[]]>> = {
  y: ["tinyint", list`1; 2; -3; 0; 127; -128`],
  h: ["smallint", list`2; 12; -7; 0; 32767; -32768`],
  i: ["int", list`3; 1; -15; 0; 100000; 2147483647; -2147483648`],
  l: ["bigint", list`1007; 2; -9; 0; 9007199254740993; 9223372036854775807; -9223372036854775808`],
  f: ["float", list`0.1; -2.5; 3; '-0.0'; 'NaN'; 16777216; 'Infinity'`],
  d: ["double", list`2.5; -0.5; 1234.5678; 0; '-0.0'; 'NaN'; 1e300; 1e-7; '-Infinity'`],
  m: ["decimal(10,2)", list`1.25; -0.05; 7; 0; 2.5; 99999999.99`],
  w: [
    "decimal(38,10)",
    list`0.0000000001; -2.5; 12.345; 0; 12345678901234567890.5; -9999999999999999999999999999.9999999999`,
  ],
  s: ["string", list`'abc'; ' hello world '; 'a,b,,c'; ''; 'é😀～ z'; 'A%_b'; 'ßİǆ ΑΣ'; 'a\nb'`],
  n: ["string", list`'12'; ' -3 '; '+5'; '0'; '1.50'; '1e2'; '2147483648'; ''`],
  b: ["boolean", list`true; false; true`],
  x: ["binary", list`X'6162'; X'41'; X'31'; X''; X'00'; X'C3A9'`],
  dt: [
    "date",
    list`'2024-02-29'; '2020-03-31'; '2021-01-03'; '1969-12-31'; '2024-03-10'; '1582-10-10'; '0001-01-01'; '9999-12-31'`,
  ],
  ts: [
    "timestamp",
    list`'2024-03-10 07:30:45.123456Z'; '2020-03-31 10:00:00Z'; '2020-02-29 11:00:00Z'; '2024-11-03 05:30:00Z'
    '2024-11-03 06:30:00Z'; '1969-12-31 23:59:59.999999Z'; '1883-11-18 10:00:00Z'; '2400-06-15 12:00:00Z'`,
  ],
  tn: [
    "timestamp_ntz",
    list`'2024-03-10 02:30:00'; '2024-01-31 23:59:59.5'; '2024-11-03 01:30:00'; '1900-01-01'; '0001-01-01'`,
  ],
  a: ["array<int>", list`array(1, 2); array(3, 2, 1); array(null, 3); array()`],
  mp: ["map<string,int>", list`map('a', 1); map('b', null, 'a', 5); map('1', 2); map()`],
  st: ["struct<p:int,q:string>", list`struct(1, 'x'); struct(3, null); struct(-1, ''); struct(null, null)`],
};

/** The terms of each sort that have no parts. */
export const LEAVES: Readonly<Record<string, readonly string[]>> = {
  int: list`y; h; i; l; i; st.p; 0; 1; 2; -1; 3; 10; -7; 31; 64; 5Y; 300S; 4L; 2147483647; 9223372036854775807`,
  count: list`y; 0; 1; 2; 3; -1; -2; 5; 1; 2`,
  places: list`0; 1; 2; -1; -2; 5; 20; -20`,
  num: list`f; d; m; w; d; m; 1.5; -2.5; 0.5; 0.125; 10.00; 1e3; 2.5F; 0.0; 0.1D; 12345678901234567890.123; 99.995`,
  text: list`s; s; n; st.q; ''; ' '; 'a'; 'b'; ','; 'lo'; 'A'; 'é'; '😀'; 'ab'; '7'; 'true'; '1.5'; ' 2 '; 'Hello wORLD'`,
  bool: list`b; b; true; false`,
  bytes: list`x; x; X'61'; X''; X'3132'`,
  date: list`dt; dt; DATE '2020-02-29'; DATE '2023-12-31'; DATE '2020-01-30'; '2020-1-5'; '2021'`,
  time: list`ts; tn; ts; TIMESTAMP '2020-02-29 11:00:00'; TIMESTAMP '2024-03-09 02:30:00'; TIMESTAMP '2020-01-31 09:00:00'
    TIMESTAMP_NTZ '2020-03-31 10:00:00'; '2020-03-31 10:00'; '2024-11-03T01:30:00.5-05:00'`,
  array: list`a; a`,
  map: list`mp; mp`,
  struct: list`st`,
  interval: list`INTERVAL 1 DAY; INTERVAL -3 DAYS; INTERVAL 1 MONTH; INTERVAL 1 YEAR; INTERVAL -13 MONTHS; INTERVAL 25 HOURS
    INTERVAL 90 MINUTES; INTERVAL 2 WEEKS; INTERVAL '1 12:00:00' DAY TO SECOND; INTERVAL 1.5 SECONDS`,
  unit: list`year; quarter; month; month; week; day; hour; minute; second; millisecond; microsecond`,
  part: list`year; quarter; month; week; day; dow; doy; hour; minute; second`,
  level: list`'year'; 'YY'; 'quarter'; 'MM'; 'week'; 'day'; 'DD'; 'hour'; 'minute'; 'second'; 'millisecond'; 'nope'`,
  zone: list`'UTC'; 'Asia/Kolkata'; 'America/New_York'; '+05:30'; 'Europe/Oslo'; 'GMT-3'; 'PST'; 'EST'; 'IST'`,
  format: list`'yyyy-MM-dd'; 'yy/M/d'; 'yyyy-MM-dd HH:mm:ss.SSS'; 'EEE, d MMMM y'; 'D Q'; 'h:mm a'; 'K k'; 'yyyyMMdd''T''HHmmssXXX'; 'x Z'; 'LLL'`,
  written: list`'2020-01-05', 'yyyy-MM-dd'; '2020-1-5', 'yyyy-MM-dd'; '2020-1-5', 'yyyy-M-d'; '2020111', 'yyyyMd'; '202011', 'yyyyMd'
    '20200111', 'yyyyMMdd'; '2020111', 'yyyyMdd'; '2020111', 'yyyyMMd'; '1112020', 'Mdyyyy'; '1012020', 'dMMyyyy'; '200111', 'yMMdd'
    '2020011', 'yMd'; '2020-001-05', 'yyyy-M-d'; '5/1/20', 'd/M/yy'; '5/1/2020', 'd/M/yy'; '5/1/20', 'd/M/y'; '31/4/2020', 'd/M/yyyy'
    '5 jan 2020', 'd MMM yyyy'; '5 January 2020', 'd MMM yyyy'; '5 Jan 2020', 'd MMMM yyyy'; '12:05 AM', 'hh:mm a'; '1:05', 'h:mm'
    '24:00', 'HH:mm'; '105', 'Hmm'; '1005', 'Hm'; '10:00:60', 'HH:mm:ss'; '10:00:01.5', 'HH:mm:ss.SSS'; '100001123', 'HHmmssSSS'
    '10000112', 'HHmmssSSS'; '2020-01-05 10:00+02', 'yyyy-MM-dd HH:mmX'; '2020-01-05 10:00 -0330', 'yyyy-MM-dd HH:mm Z'
    '2020-01-05 ', 'yyyy-MM-dd'; '2024-03-10 02:30', 'yyyy-MM-dd HH:mm'; '+12020-01-05', 'yyyy-MM-dd'; '0000-01-05', 'yyyy-MM-dd'
    '2020', 'yyyy'; '02-29', 'MM-dd'; '30', 'mm'; '10 30', 'HH ss'; 'PM', 'a'; '-5', 'y'; '2020-00', 'yyyy-MM'`,
  like: list`'a%'; '%o%'; '_b_'; '%'; ''; 'A\\%%'; '%\\_b'; '_😀%'; 'ß%'; '%b'`,
  regex: list`'a'; '(l+)o'; '^\\s*(\\w)'; ''; ','; '[a-c]+'; '(x)?'; '.$'; '\\b'; '(?i)A'; '\\d*'; '(.)(.)'; '\\W'
    '[\\w-\\.]+'; '\\p{Alpha}+'; '\\P{Lower}'; '[\\p{Punct}\\s]'; '\\p{L}\\p{Lu}?'; '(?i)[^a-cß]'; '\\Q%_\\E'; '[]a]'; '(?m)^(\\S)'; '(?m).$'; '\\h\\x68'
    '[a[x-z]]|\\R'; '(?<n>l)(?i:O)'; '\\p{IsGreek}'; '[^\\S\\n]'; 'a}|\\0142'`,
  index: list`0; 1; 2`,
  bits: list`0; 224; 256; 384; 512; 7`,
  jsonpath: list`'$'; '$.a'; '$.a'; '$.b'; '$.a.b'; '$.a[0]'; '$[1]'; '$[0].a'; '$[''a'']'; '$.A'; '$.b[1].a'; 'a'; '$.'`,
  everypath: list`'$[*]'; '$.a[*]'; '$[*].a'; '$.b[*].a'; '$[0][*]'`,
  shape: list`'a int, b string'; 'a array<int>, b double'; 'a struct<b:bigint>, b boolean'; 'array<string>'; 'map<string,int>'
    'array<struct<a:decimal(5,1)>>'; 'a date, b timestamp'; 'a tinyint, b float'; 'a map<string,string>, b array<struct<a:int>>'
    'struct<a:binary,b:timestamp_ntz>'; 'array<array<int>>'`,
  target: list`'int'; 'string'; 'string'; 'double'; 'boolean'; 'decimal(5,1)'; 'date'; 'timestamp'; 'array<int>'; 'array<string>'
    'map<string,string>'; 'struct<a:int,b:string>'; 'bigint'; 'binary'; 'float'`,
  type: list`boolean; tinyint; smallint; int; bigint; float; double; decimal(10,2); decimal(38,10); decimal(3,0); string; binary
    date; timestamp; timestamp_ntz; array<string>; array<bigint>; map<string,double>; struct<u:string,v:string>`,
};

const SPELLINGS = {
  number: list`12; -0.50; 1e3; +7; 127.5; 9223372036854775807; .5E-2; NaN; Infinity; 1.5f; 0x1p3; true; 1,000`,
  moment: list`2020-01-05; 2020-1-5 3:4:5; 2020-02-29T23:59:59.9999999Z; 2020-01-05 10:00:00 +05:30; 2020-01; +12020-01-05
    -0044-03-15; 2024-03-10 02:30:00 America/New_York; 2020-01-05 10:00:00UTC-3; 2020-01-05T10; 2020-01-05 10:00:00.`,
};

/** Text with up to two characters put in, taken out or changed. */
function damaged(random: Random, text: string): string {
  const characters = [...text];
  for (let edits = random.below(3); edits > 0; edits--) {
    const inserted = random.chance(0.7) ? [random.pick([..."0123456789 -+.:TZe\t"])] : [];
    characters.splice(random.below(characters.length + 1), random.below(2), ...inserted);
  }
  return characters.join("");
}

/** Pattern letters, each with text that it may match. */
const PATTERN_FIELDS = [
  list`yyyy 2020; yy 20; y 2020; yyy 020`,
  list`MM 02; M 2; M 11; MMM Feb; MMMM june`,
  list`dd 09; d 9; d 30`,
  list`HH 13; H 7; hh 12; h 1`,
  list`mm 05; m 5`,
  list`ss 59; s 9`,
];

const JSON_LEAVES = list`1; -7; 200; 2147483648; 12345678901234567890; 1.50; -0.25; 1e2; 1.5E-9; 0.0; -0; true; false; null; null; "x"; ""
  "12"; "1.5"; "é\\n\\u0001"; "2020-01-05"; "2020-01-05T10:00:00Z"; "2020-01-05 10:00:00"; "NaN"; "YWI="; "true"`;

function json(random: Random, depth: number): string {
  const some = <Item>(make: (at: number) => Item): Item[] =>
    Array.from({ length: random.below(4) }, (_, at) => make(at));
  if (depth === 0 || (depth < 3 && random.chance(0.4))) return random.pick(JSON_LEAVES);
  if (random.chance(0.4)) return `[${some(() => json(random, depth - 1)).join(", ")}]`;
  const names = random.shuffled(["a", "b", "a b", "1"].slice(0, random.pick([2, 2, 4])));
  return `{${some((at) => `"${names[at] ?? "c"}": ${json(random, depth - 1)}`).join(",")}}`;
}

/** Sorts whose terms are made up, and not picked. */
export const MAKERS: Readonly<Record<string, (random: Random) => string>> = {
  json: (random) => {
    const text = json(random, random.pick([0, 3, 3, 3, 3]));
    return `'${random.chance(0.9) ? text : damaged(random, text.replaceAll("\\", "")).replaceAll('"', random.pick(['"', "''"]))}'`;
  },
  numeral: (random) => `'${damaged(random, random.pick(SPELLINGS.number))}'`,
  stamp: (random) => `'${damaged(random, random.pick(SPELLINGS.moment))}'`,
  patterned: (random) => {
    const fields = PATTERN_FIELDS.filter(() => random.chance(0.6)).map((forms) => random.pick(forms).split(" "));
    const marks = fields.map(() => random.pick(["", "", "-", " ", "/"]));
    const [pattern, text] = [0, 1].map((side) => fields.map((field, at) => field[side]! + marks[at]).join(""));
    return `'${random.chance(0.3) ? damaged(random, text!) : text}', '${pattern}'`;
  },
  // Month ends and changes of clock are where date arithmetic differs.
  moment: (random) => {
    const day = random.pick(
      list`01-29; 01-30; 01-31; 02-28; 02-29; 03-01; 03-10; 03-31; 04-07; 04-30; 10-06; 11-03; 12-31`,
    );
    return `TIMESTAMP '${random.pick([2020, 2024, 2024])}-${day} 0${random.below(4)}:${random.pick(["00", "15", "45"])}:00'`;
  },
  decimal: (random) => {
    const digits = (most: number): string =>
      random.list(random.between(1, most), () => random.pick([..."01234559995"])).join("");
    return `${random.pick(["", "-"])}${digits(random.pick([2, 19]))}.${digits(random.pick([3, 19]))}`;
  },
};

const choices = (sort: string): string[] => [
  ...calls("coalesce nvl ifnull nullif greatest least", `$${sort}, $${sort}`),
  `if($bool, $${sort}, $${sort})`,
  `nvl2($any, $${sort}, $${sort})`,
  `CASE WHEN $bool THEN $${sort} ELSE $${sort} END`,
  `CASE $int WHEN $int THEN $${sort} END`,
];
const COMPARISONS = "= <> < <= > >= <=>";
const ARITHMETIC = "mod pmod try_add try_subtract try_multiply try_divide try_mod";

/** The ways to make each sort of term from others. */
export const FORMS: Readonly<Record<string, readonly string[]>> = {
  int: [
    ...infix("+ - * % div & | ^", "$int"),
    ...infix("<< >> >>>", "$int"),
    ...calls(`${ARITHMETIC} shiftleft shiftright shiftrightunsigned`, "$int, $int"),
    ...calls("abs negative positive nullifzero zeroifnull tinyint smallint int bigint", "$int"),
    ...calls("round bround floor", "$int, $places"),
    ...calls("length len char_length character_length octet_length bit_length ascii", "$text"),
    ...calls("instr locate position", "$text, $text"),
    ...calls("year quarter month day dayofmonth dayofyear dayofweek weekday weekofyear unix_date", "$date"),
    ...calls("year day hour minute second unix_seconds unix_millis unix_micros unix_timestamp", "$time"),
    ...calls("unix_timestamp to_unix_timestamp", "$written"),
    ...calls("datediff date_diff", "$date, $date"),
    ...calls("size cardinality array_size", "$array"),
    ...calls("element_at try_element_at", "$array, $count", "$map, $text", "$map, $num"),
    ...calls("hash xxhash64", "$any", "$any, $any", "repeat($text, 7)", "$decimal"),
    ...calls("array_max array_min", "$array"),
    ...list`levenshtein($text, $text); find_in_set($text, $text); crc32($bytes); crc32($text); array_position($array, $int); regexp_count($text, $regex); json_array_length($json)
      aggregate($array, 0, (t, e) -> t + e); reduce($array, 1L, (t, e) -> t * e + i, t -> t - $int)`,
    ...choices("int"),
    ...list`(~ $int); (- $int); ($num div $num); locate($text, $text, $count); timestampdiff($unit, $time, $time); size($map)
      timestampdiff($unit, $moment, $moment); timestampdiff(month, $moment, $moment); timestampdiff($unit, $date, $time); extract($part FROM $time); date_part('year', $date); datepart('doy', $time); get($array, $count)
      $array[$count]; $map[$text]; $map[$int]; $struct.p; length($bytes); CAST($num AS int); TRY_CAST($text AS bigint); CAST($time AS bigint)`,
  ],
  num: [
    ...infix("+ - * / %", "$num"),
    ...infix("+ - * / %", "$num", "$int"),
    ...calls(`${ARITHMETIC} nanvl`, "$num, $num", "$int, $num"),
    ...calls("abs negative sign signum rint sqrt round bround floor ceil ceiling float double decimal", "$num"),
    ...calls("round bround floor ceil", "$num, $places"),
    ...list`months_between($time, $time); months_between($moment, $date, $bool)`,
    ...choices("num"),
    ...list`($int / $int); pi(); e(); CAST($num AS decimal(12,3)); TRY_CAST($text AS double); TRY_CAST($text AS decimal(4,1))
      $decimal; ($decimal * $decimal); ($decimal / $num); ($decimal % $decimal); round($decimal, $places); CAST($decimal AS float)
      CAST($time AS double); CAST($time AS decimal(20,3)); coalesce($int, $num)`,
  ],
  text: [
    ...calls("upper ucase lower lcase initcap reverse trim ltrim rtrim btrim hex", "$text"),
    ...calls("trim ltrim rtrim btrim concat replace", "$text, $text"),
    ...calls("left right substring substr repeat lpad rpad", "$text, $count"),
    ...calls("lpad rpad", "$text, $count, $text"),
    ...calls("replace translate concat_ws", "$text, $text, $text"),
    ...calls("substring_index split_part", "$text, $text, $count"),
    ...calls("chr char hex", "$int"),
    ...list`format_number($num, $index); format_number($int, $count); format_string('%s %05d %,.1f', $text, $int, double($num)); dayname($date); monthname($date)`,
    ...calls("md5 sha1 sha base64", "$text", "$bytes", "repeat($text, 20)"),
    ...calls("to_json", "$array", "$map", "$struct", "named_struct('v', $any, 'w', $num)", "$variant", "array($time)"),
    ...calls("get_json_object", "$json, $jsonpath", "$json, $jsonpath", "$json, $everypath", "$text, $jsonpath"),
    ...calls("schema_of_variant string", "$variant", "$variant"),
    ...list`sha2($text, $bits); array_join($array, $text); array_join($array, $text, $text); regexp_substr($text, $regex); typeof($any)
      parse_json($json):a.b::string; parse_json($json):[0]['a']::string`,
    ...choices("text"),
    ...list`substring($text, $count, $count); space($count); ($text || $any); string($any); CAST($any AS string); $struct.q
      regexp_extract($text, $regex, $count); regexp_extract($text, $regex); regexp_replace($text, $regex, $text); hex($bytes)
      regexp_replace($text, $regex, '<$0>'); date_format($time, $format); from_unixtime($int); from_unixtime($int, $format)
      concat_ws($text, $array, $text); trim(LEADING $text FROM $text)`,
  ],
  bool: [
    ...["int", "num", "text", "time"].flatMap((sort) => infix(COMPARISONS, `$${sort}`)),
    ...[
      ["$int", "$num"],
      ["$date", "$time"],
      ["$any", "$any"],
      ["$array", "$array"],
      ["$struct", "$struct"],
    ].flatMap(([a, b]) => infix("= < <=>", a!, b)),
    ...infix("AND OR", "$bool"),
    ...infix("LIKE ILIKE", "$text", "$like"),
    ...calls("startswith endswith contains", "$text, $text", "$bytes, $bytes"),
    ...calls("rlike regexp regexp_like", "$text, $regex"),
    ...calls("isnull isnotnull boolean", "$any"),
    ...calls(
      "exists forall",
      "$array, e -> e > $int",
      "$array, e -> 6 div e = 2",
      "$array, e -> exists(a, i -> i = e)",
    ),
    ...list`arrays_overlap($array, $array); is_variant_null($variant); (try_parse_json($json) IS NULL)`,
    ...choices("bool"),
    ...list`(NOT $bool); ($bool IS NOT TRUE); ($any IS NULL); ($num IS DISTINCT FROM $int); equal_null($text, $text); isnan($num)
      ($int IN ($int, $num, $int)); ($text NOT IN ($text, $text)); ($num IN (1, 2.5, 3, 0, 7, NULL)); ($date IN ($date, $time))
      ($num BETWEEN $int AND $num); ($time NOT BETWEEN $date AND $time); array_contains($array, $int); array_contains($array, $num)
      map_contains_key($map, $text); map_contains_key($map, $int); ($text RLIKE $regex)`,
  ],
  bytes: list`unbase64(base64($text)); unbase64($text); unhex($text); binary($text); concat($bytes, $bytes); substring($bytes, $count, $count); left($bytes, $count)`,
  date: [
    ...calls("date_add dateadd date_sub add_months", "$date, $int"),
    ...calls("last_day to_date date", "$date", "$time"),
    ...infix("+ -", "$date", "$count"),
    ...choices("date"),
    ...list`trunc($date, $level); to_date($written); make_date($int, $count, $int); date_from_unix_date($int); TRY_CAST($text AS date)`,
  ],
  time: [
    ...infix("+ -", "$time", "$span"),
    ...infix("+ -", "$date", "$span"),
    ...calls("to_timestamp to_timestamp_ltz to_timestamp_ntz try_to_timestamp", "$written", "$time"),
    ...calls("timestamp_seconds timestamp_millis timestamp_micros timestamp", "$int"),
    ...calls("from_utc_timestamp to_utc_timestamp", "$time, $zone"),
    ...choices("time"),
    ...list`timestampadd($unit, $int, $time); timestampadd($unit, $count, $date); date_trunc($level, $time); CAST($num AS timestamp)
      $moment; timestampadd($unit, $count, $moment); ($moment + $span); date_trunc($level, $moment); CAST($time AS timestamp_ntz); CAST($time AS timestamp); try_add($time, $span)`,
  ],
  span: list`$interval; $interval; $interval; ($interval * $count); ($interval / $num); (- $interval); ($time - $time); ($date - $date)`,
  array: [
    ...list`array($int, $int); array($num, $int); array($text); split($text, $regex); split($text, $regex, $count)
      map_keys($map); map_values($map)`,
    ...calls("array_union array_intersect array_except concat", "$array, $array"),
    ...list`array_insert($array, $count, $int)`,
    ...calls("array_distinct array_compact array_sort sort_array reverse", "$array"),
    ...calls("array_remove array_append array_prepend", "$array, $int", "$array, $num"),
    ...calls("transform", "$array, e -> e + $int", "$array, (e, k) -> k * $int", "$array, e -> $text"),
    ...list`filter($array, e -> e > $int); filter($array, (e, k) -> k = 1 OR $bool); zip_with($array, $array, (p, q) -> p - q)
      slice($array, $count, $count); sort_array($array, false); array_repeat($int, $count); flatten(array($array, $array))
      sequence($count, $count); sequence($count, 9, $count); regexp_extract_all($text, $regex, $index); json_object_keys($json)`,
    ...choices("array"),
  ],
  map: list`map($text, $int); map($int, $int); map($num, $text); map(1, 2, $int, $num); map($date, $int); if($bool, $map, $map)
    map_concat($map, $map); map_from_arrays($array, $array); map_from_entries(map_entries($map)); map_filter($map, (k, v) -> v > $int)
    transform_values($map, (k, v) -> v + $int); transform_keys($map, (k, v) -> v); str_to_map($text); str_to_map($text, ' ', 'l')`,
  variant: list`parse_json($json); parse_json($json); try_parse_json($json); variant_get(parse_json($json), $jsonpath)
    CAST($any AS variant); to_variant_object(named_struct('b', $any, 'a', $map))`,
  struct: list`named_struct('p', $int, 'q', $text); named_struct('p', $num, 'q', $text); coalesce($struct, $struct)`,
};

/** Forms that are never part of another. The first may differ from the JVM's in the last bit, which a part would magnify. */
export const INEXACT_FORMS: readonly string[] = [
  ...calls("cbrt exp expm1 ln log log10 log2 log1p sin cos tan asin acos atan sinh cosh tanh degrees radians", "$num"),
  ...calls("log pow power atan2 hypot", "$num, $num"),
];
export const OUTER_FORMS: readonly string[] = [
  ...list`CAST($any AS $type); TRY_CAST($any AS $type); struct($any, $any); ($time - $time); ($moment - $moment)`,
  ...list`arrays_zip($array, $array); next_day($date, 'tue'); map_entries($map); sequence($date, DATE '2024-03-01', INTERVAL 900 DAYS)`,
  ...Array.from({ length: 6 }, () => [
    ...calls("variant_get try_variant_get", "parse_json($json), $jsonpath, $target", "$variant, '$', $target"),
    ...list`from_json($json, $shape); from_json($json, $shape); TRY_CAST($variant AS $type)`,
  ]).flat(),
  // Reading text has the most corners, so it gets the most turns.
  ...Array.from({ length: 8 }, () => [
    ..."tinyint bigint double float decimal(5,2) boolean".split(" ").map((type) => `TRY_CAST($numeral AS ${type})`),
    ..."date timestamp timestamp_ntz".split(" ").map((type) => `TRY_CAST($stamp AS ${type})`),
    ...list`try_to_timestamp($patterned); try_to_timestamp($patterned); timestampdiff($unit, $moment, $moment)`,
  ]).flat(),
];
