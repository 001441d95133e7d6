/** The table that every case is evaluated on, as DDL and as Spark SQL rows. */
export const SCHEMA = `y tinyint, h smallint, i int, l bigint, f float, d double, m decimal(10,2), w decimal(38,10),
  s string, n string, b boolean, x binary, dt date, ts timestamp, tn timestamp_ntz, a array<int>, mp map<string,int>,
  st struct<p:int,q:struct<r:string>>, ar array<struct<k:int>>, \`a.b\` int`;

export const ROWS = [
  `1, 2, 7, 1007, 0.1, 2.5, 1.25, 0.0000000001, 'abc', '12', true, X'6162', '2024-02-29',
    '2024-03-10 07:30:45.123456Z', '2024-03-10 02:30:00', array(1, 2), map('a', 1), struct(1, struct('x')), array(struct(1)), 1`,
  `-128, -32768, -2147483648, -9223372036854775808, 'NaN', 'NaN', -99999999.99, -9999999999999999999999999999.9999999999,
    '', ' -3 ', false, X'', '1969-12-31', '1969-12-31 23:59:59.999999Z', '1900-01-01', array(), map(), struct(null, null), array(), 2`,
  `127, 32767, 2147483647, 9223372036854775807, 3.4e38, 1e300, 99999999.99, 12345678901234567890.5, 'é😀～ z', '0', true, X'41',
    '9999-12-31', '2400-06-15 12:00:00Z', '2024-11-03 01:30:00', array(null, 3), map('b', null, 'a', 5), struct(3, struct(null)),
    array(null, struct(2)), 3`,
  `0, 0, 0, 0, '-0.0', '-0.0', 0, 0, 'A%_b', '7', false, X'7a', '2021-01-03', '2024-11-03 06:30:00Z', '2024-01-31 23:59:59.5',
    array(7), map('A', 2), struct(0, struct('')), array(struct(null)), 4`,
  `-5, -7, -15, 9007199254740993, -2.5, -0.5, -0.05, -2.5, ' hello world ', '+5', null, X'00', '2000-03-31',
    '1883-11-18 10:00:00Z', '0001-01-01', array(3, 2, 1), map('z', 0), struct(-1, struct('y')), null, 5`,
  Array(20).fill("null").join(", "),
];

const list = (strings: TemplateStringsArray) =>
  strings.raw[0]!.replaceAll("\\`", "`")
    .split(/\s*(?:;|\n)\s*/)
    .filter(Boolean);
const words = (text: string) => text.split(" ");
const cross = (left: string[], right: string[], make: (a: string, b: string) => string) =>
  left.flatMap((a) => right.map((b) => make(a, b)));
const pairs = (names: string[], make: (a: string, b: string) => string) =>
  names.flatMap((a, at) => names.slice(at).map((b) => make(a, b)));
const casts = (type: string, texts: string) => texts.split("|").map((text) => `try_cast('${text}' as ${type})`);

const NUMBERS = words("y i l f d m w");

export const CASES: Record<string, string[]> = {
  literals: list`
    1; -2147483648; 2147483648; 9223372036854775808; 1Y; 1S; 1L; 1.50; .5; 0.001; 0.0; 1e3; 1.5F; 1D; 1BD; 1.5e2BD; -0.0D; 128Y
    1 !> 2; 1 !< 2; if(true,.5,1 /* /*+ a */); r'a' R"b"'c'
    'a' 'b'; 'a''b'; "text"; 'a\nb\%\q\u00e9\101'; r'a\n'; X'abc'; true; DATE '2020-1-2'; DATE 'x'; TIMESTAMP '2020-01-02 03:04:05+01'
    TIMESTAMP_NTZ '2020-01-02T03:04:05.678'; 1 /* a /* b */ */ + 2; \`a.b\`; ST.Q.R; 1 + 2 * 3 - 4; 1 | 2 & 3 ^ 4; - -1; nope; 1 +
    not 1 = 2 and 2 > 1 or false; 1 = 1 is null; '1'::int + 1; 1 << 2 + 1; 'a' || 1 || 2.0`,
  arithmetic: [
    ...["try_add", "try_subtract", "try_multiply", "try_divide", "try_mod"].flatMap((name) =>
      pairs(NUMBERS, (a, b) => `${name}(${a}, ${b})`),
    ),
    ...list`
    i + 1; l - 1; y * y; i / 0; d / 0; m / 0; i % 0; l div 0; l div -1; -i; abs(l); -m; abs(d); -d; w * w; w + w; i + 1L; l % 1000 = 7
    i % -1; l % -1; l % 10; try_mod(l, 7); -h; -l; m / null; i div null; null div null; -null; m + n; m div l; 1Y + 1Y; 1.5 + 1e0; 00.10 * 10
    i div 2; l div 7; m div 0.3; d div 2; pmod(i, 7); pmod(i, -7); pmod(l, 10); pmod(m, 0.7); pmod(d, 2); m + 1; m * 100
    m / 3; m % 2; m * 1Y; m + 1L; m * m; m - 0.005; 1.0 / 3; w / 3; m + null; null + null; i + null; null / 0; n + 1; n * 1.5; n + n; n / 2; n / n
    s + 1; b + 1; f + 1; f * 2F; f + 1.0; i & l; ~y; y | h; i ^ 5; shiftleft(i, 33); l >> 3; l >>> 60; i >>> 1; +n; -n; m * (1 + 1); 0.1 + 0.2`,
  ],
  comparison: [
    ...pairs(NUMBERS, (a, b) => `array(${a} < ${b}, ${a} = ${b}, ${a} <=> ${b})`),
    ...list`
    d = 0; d = double('nan'); d > 1e308; f = 0.1; f = 0.1F; l = 9007199254740992D; l = 9007199254740992; l > 1.5; i = 7.0; i = 7.5; y < 300
    m = 1.25; m < 1.255; n = 12; n > 1.5; s = 1; s < 'b'; s > '～'; x = 'ab'; b = true; b > false; b = 1; b = 'true'; dt = '2024-02-29'; dt < ts
    dt = tn; ts > tn; ts >= '2024-03-10 07:30:45.123456'; dt = 1; a = array(1, 2); a < array(2); mp = mp; st.q = named_struct('r', 'x'); (i, s) = (7, 'abc')
    null = null; null <=> null; i <=> null; i <=> 7; not (s <=> 'abc'); i is distinct from 7; i is not distinct from null; b is true; b is not false; b is unknown
    i in (7, 0); i not in (7, null); i in (1, 2, 3, 4, 5, 6, 7.0, 7.5); i in (l, 7); d in (0, double('nan'), 1, 2, 3, 4); s in ('', 'abc', 'x', 'y', 'z')
    n in (12, 7); i in ('7', 0); dt in ('2024-02-29'); null in (1); i in (null); i in (7.5); (i, s) in ((7, 'abc')); i between 0 and 7; i not between null and 0
    s between 'a' and 'b'; b and null; b or null; not b; b and i > 0 or d < 0; i and b; not i; 'true' and b; st.q is null; mp is not null`,
  ],
  "lazy branches": list`
    i <> 0 and 10 / i > 1; i = 0 or 10 / i > 1; 10 / i > 1 and i <> 0; if(i = 0, 0, 10 / i); case when i = 0 then null else 10 div i end
    case when i > 100 then 1 / 0 else 1 end; case when l = 5 then 1 / 0 else 1 end; coalesce(i, if(i is null, 0, 1 div 0)); coalesce(s, n, 'z')
    if(i <> 0, 1 / coalesce(i, 0), -1); case when size(a) > 1 then a[1] end; case i when 7 then 'a' when 0 then 'b' end; case when b then 1 when i < 0 then 2.5 else l end
    if(b, i, f); if(b, i, n); if(b, dt, ts); if(b, m, w); if(b, a, array(1.5)); if(b, dt, i); if(i, 1, 2); nullif(i, 7); nvl(i, 1L); nvl2(s, 1, 2.0); ifnull(m, 0)
    nanvl(d, 1); nanvl(f, f); isnan(f); greatest(i, l, null); least(d, f); greatest(s, n); least(m, 1); greatest(i, n); nullifzero(i); zeroifnull(m)
    coalesce(w, 1e-20BD); greatest(null, null); coalesce(null, null); nullif(i + 0L, 7); (i % 5) between 0 and 1; if(null, 1, 2); case i % 2 when 1 then 1 when 0 then 2 end
    try_add(1 div i, 1); if(b, st, null); coalesce(mp, map('q', 1))`,
  casts: [
    ...cross(
      words("y l f d m w n b ts"),
      words("tinyint int bigint float double decimal(5,1) decimal(38,18) boolean string"),
      (a, b) => `try_cast(${a} as ${b})`,
    ),
    ...casts("int", "1| 1 |+1|-0|1.0|1.|1e2||-|2147483648|0x1|1 2"),
    ...casts("double", "1.|.5|1e|1d|1F|inf|-Infinity|+inf|nan|-NaN|1e999| 1 |1,5|"),
    ...casts("decimal(5,2)", "1.005|-1.005|1e2|1e3|999.995|1e-50|.|+.5|5.|abc| 1 "),
    ...casts("boolean", "t|YES|1|0|no| true |on|2"),
    ...casts(
      "date",
      "2020|2020-1|2020-01-02 x|2020-01-02T|2020-01 x|2020-02-30|20-01-01|20200102|+2020-01-02|2020/01/02|2020-01-02x|2020-001-02|epoch",
    ),
    ...["timestamp", "timestamp_ntz"].flatMap((type) =>
      casts(
        type,
        "2020|2020-01-02 3|2020-01-02T03:04|2020-01-02 03:04Z|2020-01-02 03:04:05.|2020-01-02 03:04:05.123456789|2020-01-02 03:04:05 Europe/Oslo|2020-01-02 03:04:05-0130|2020-01-02 03:04:05 UTC+1|2020-01-02 24:00:00|2020-01-02T|2020-01-02Z|2020-01-02 03:04:60|2020-01-02 03:04:05 Nowhere",
      ),
    ),
    ...words("1e7 9999999D 0.001D 1e-4 4.9e-324 1.7976931348623157e308 100D 1.4e-45F 16777216F 0.3F 1e-7BD").map(
      (value) => `string(${value})`,
    ),
    ...list`
    cast(300 as tinyint); cast(d as int); cast(s as int); cast(m as decimal(3,1)); cast(2.7 as int); cast(-2.7D as int); cast(double('nan') as decimal(5,2))
    cast(9223372036854775807D as bigint); cast(dt as int); cast(b as date); cast(i as binary); cast(tn as bigint); cast(ts as boolean); cast(i as timestamp); cast(m as timestamp); cast(1.5D as timestamp)
    string(dt); string(tn); string(x); binary(s); date(ts); timestamp(dt); cast(ts as timestamp_ntz); date(tn); string(a); string(mp); string(st); string(ar); string(date '-0001-01-01')
    cast(a as array<string>); cast(mp as map<string,double>); cast(st as struct<u:bigint,v:struct<w:binary>>); try_cast(array('1', 'a') as array<int>); cast(array('a') as array<int>)
    cast(a as int); cast(st as struct<p:int>); cast(null as array<int>); cast(s as varchar(2)); decimal(1.5); cast(i as decimal(10,0)); cast(1152921573326323713 as float); string(date '+12345-01-01')`,
  ],
  strings: list`
    length(s); length(x); octet_length(s); bit_length(s); length(i); upper(s); lower(s); upper('straße'); initcap(s); reverse(s); trim(s); ltrim(s); rtrim(s)
    trim(both 'ac' from s); trim(leading 'a' from s); trim(trailing from s); btrim(s, ' h'); substring(s, 2); substring(s, 0, 2); substring(s, -2, 1); substring(s, -5, 3); substr(s, 2, -1)
    substring(s from 2 for 2); substring(s, i, y); substring(x, 2, 1); substring(dt, 1, 7); left(s, 2); right(s, 2); right(s, 0); right(s, i); left(s, -1); concat(s, n, i); concat(x, x); concat(); s || null
    concat_ws('-', s, null, i); concat_ws(s, 'a', 'b'); concat_ws(',', array('a', null), n); lpad(s, 5, 'xy'); rpad(s, 2); lpad(i, 3, '0'); lpad(s, 5, ''); repeat(s, 2); space(2)
    replace(s, 'l', '$&'); replace(s, ''); translate(s, 'abl', 'X'); instr(s, 'z'); instr(s, ''); locate('l', s, 5); locate('a', s, 0); position('b' in s); locate('a', s, null)
    substring_index('a.b.c', '.', y); substring_index('a.b.c', '.', -2); split_part(s, ' ', 2); split_part(s, ' ', -1); split_part(s, ' ', 0); ascii(s); chr(i); hex(l); hex(s); unhex(n)
    s like 'a%'; s like '___ z'; s like '%l%o%'; s like 'A\%\_b'; s like 'A!%%' escape '!'; s like ''; s like '%'; s not like '%c'; s ilike 'a%B'; s like s; 'a\nb' like 'a_b'; i like '7'
    s like 'a\\b'; s like any ('a%', '%b'); s not like all ('a%', '%b'); startswith(s, 'A%'); endswith(s, 'z'); contains(s, '_'); contains(s, n)
    s rlike '^[a-c]+$'; 'a\n' rlike 'a$'; s rlike '(?i)^a'; s rlike '\\s\\w'; s rlike '^.{5}$'; regexp_extract(s, '(l+)(o)', 1); regexp_extract(s, 'b', 2); regexp_replace(s, '([a-c])', '<$1>')
    split(s, ' '); split(s, 'l', 2); split(s, ''); split('a.b', '\\.')`,
  math: list`
    round(m); round(m, 1); round(m, -1); round(m, 5); round(w, 2); round(d); round(f, 1); round(1.005D, 2); round(15, -1); round(i, -1); bround(m, 1); round(y, -1); round(2.5F); round(-0.4D); round(w, -28); round(n, 1); floor(null); round(null); bround(d); bround(25, -1); round(m, null); round(0.5); round(m, -10)
    floor(m); ceil(m); floor(d); ceil(f); floor(i); ceil(n); floor(m, 1); ceil(h, -1); floor(2.55D, 1); ceil(5BD); sign(d); sign(m); rint(d); sqrt(i); pow(2, y); power(-8, 0.5); ln(0); log(2, 8); log10(1000); log2(8); log(-1)
    exp(0); cbrt(27); degrees(pi()); radians(180); e(); hypot(3, 4); atan2(0, -1); sin(0); abs(n); sqrt(b)`,
  nested: list`
    st.p; st['p']; st.q.r; st.z; ar.k; mp['a']; mp.a; mp[s]; a[0]; a[-1]; get(a, 1); get(a, -1); element_at(a, 1); try_element_at(a, -1); try_element_at(a, 0); element_at(mp, 'b'); get(ar, 0).k
    size(a); size(mp); cardinality(ar); array_size(a); array(i, l); array(s, null); array(a, a); array(i, n); map('k', i, 'j', m); map(s, 1); map(1, 1, 1, 2); map('a', 1)['a']; named_struct('u', i, 'v', a)
    struct(i, s as t, 1); struct(st.p); named_struct('u', i).u; array_contains(a, 3); array_contains(a, 2.0); array_contains(a, '1'); map_keys(mp); map_values(mp); map_contains_key(mp, 'b'); i[0]; size(i)`,
  formatting: list`
    initcap('İzmir ǆx ßa ΑΣ éCOLE o’neil'); levenshtein(s, 'hello'); levenshtein('', n); find_in_set(n, '12,,7'); find_in_set('a,b', 'a,b'); dayname(dt); monthname(dt); dayname(tn); next_day(dt, 'su'); next_day(dt, 'Thursday'); next_day(dt, 'x')
    format_number(m, 1); format_number(w, 3); format_number(l, 0); format_number(d, 0); format_number(f, 3); format_number(i, -1); format_number(1.005D, 2); format_number(0.125D, 2); format_number(2.675D, 2); format_number(double('inf'), 1); format_number(-0.001, 1); format_number(1234.5, 0)
    format_string('%s: %d%%', s, i); format_string('%05d|%-6s|%6s', y, n, b); format_string('%,d', l); format_string('%.2f %f %010.1f', d, f, d); format_string('%.2f', 1.005D); format_string('%s %s', m, null); printf('none'); format_string('%s')
    arrays_zip(a, array('x')); arrays_zip(array(1), array(2, 3)); array_insert(a, 2, 9); array_insert(a, 6, null); array_insert(a, -1, i); array_insert(a, -5, 9); array_insert(a, 0, 9); array_insert(a, int(null), 9)`,
  hashes: list`
    md5(s); md5(x); md5(''); md5(null); sha1(s); sha(x); sha2(s, 256); sha2(s, 0); sha2(x, 224); sha2(s, 384); sha2(s, 512); sha2(s, 7); crc32(s); crc32(x); md5(a); sha2(s)
    hash(y, h, i, l); hash(f, d); hash(m, w); hash(s, x, b); hash(dt, ts, tn); hash(a, st, ar); hash(null); hash(mp); xxhash64(y, h, i, l); xxhash64(f, d, m, w); xxhash64(s, x, b); xxhash64(dt, ts, a, st); xxhash64(mp)
    base64(s); base64(x); base64(repeat('ab', 60)); unbase64(base64(x)); unbase64(''); length(uuid()); uuid() = uuid(); uuid() rlike '^[0-9a-f]{8}-[0-9a-f]{4}-4'; rand() < 1`,
  "arrays, maps and lambdas": list`
    transform(a, e -> e * 2); transform(a, (e, k) -> e + k + y); transform(ar, e -> e.k); transform(a, e -> 1 div (e - 1)); transform(i, e -> e); filter(a, e -> e > 1); filter(a, (e, k) -> k = 0); filter(a, e -> e)
    exists(a, e -> e = 3); exists(a, e -> e > 5); forall(a, e -> e > 0); aggregate(a, 0, (t, e) -> t + e); aggregate(a, 0, (t, e) -> t + e, t -> t * 2); aggregate(a, 0, (t, e) -> t + 0.5); reduce(a, i, (t, e) -> t * e)
    zip_with(a, array(1), (p, q) -> p + q); map_filter(mp, (k, v) -> v > 1); transform_values(mp, (k, v) -> k); transform_keys(mp, (k, v) -> 1); transform_keys(mp, (k, v) -> v)
    array_distinct(concat(a, a)); array_union(a, array(3, 9)); array_intersect(a, array(3, null)); array_except(a, array(3)); arrays_overlap(a, array(7)); array_position(a, 3); array_remove(a, 3); array_compact(a)
    array_append(a, i); array_prepend(a, null); array_repeat(s, 2); array_repeat(s, -1); array_max(a); array_min(a); array_sort(a); sort_array(a); sort_array(a, false); reverse(a); array_join(a, '-'); array_join(a, '-', '?'); array_join(a, x)
    slice(a, 2, 5); slice(a, -1, 1); slice(a, 0, 1); slice(a, 1, -1); flatten(array(a, a)); sequence(1, 3); sequence(3, 1); sequence(1, 3, -1); a = array('1', '2')
    map_concat(mp, map('q', 1)); map_concat(mp, mp); map_entries(mp); map_from_entries(map_entries(mp)); map_from_arrays(a, a); map_from_arrays(array(1), array(1, 2)); str_to_map('a:1,b'); str_to_map(s)`,
  "JSON and variants": list`
    get_json_object('{"a":{"b":[1,"x"]}}', '$.a.b[1]'); get_json_object('{"a":[1, 2]}', '$.a'); get_json_object(s, '$'); get_json_object(n, '$'); get_json_object('{}', 'a'); get_json_object('{"a":1}', s)
    from_json('{"a":1,"b":[null,"x"]}', 'a int, b array<string>'); from_json(s, 'a int'); from_json('{"a":"x"}', 'a int'); from_json('[]', 'array<int>'); from_json(n, 'int'); json_array_length('[1,[2]]'); json_array_length(s); json_object_keys('{"b":1,"a":2}')
    to_json(st); to_json(a); to_json(mp); to_json(named_struct('m', m, 'b', b, 's', s, 'x', x, 'dt', dt)); to_json(i)
    to_json(parse_json('{"b":1.50,"a":[null]}')); to_json(parse_json(s)); to_json(parse_json('')); to_json(try_parse_json(s)); to_json(try_parse_json(n)); to_json(parse_json('{"a":1,"a":2}')); is_variant_null(parse_json('null'))
    variant_get(parse_json('{"a":{"b":7}}'), '$.a.b', 'int'); variant_get(parse_json('{"a":"x"}'), '$.a', 'int'); try_variant_get(parse_json('{"a":"x"}'), '$.a', 'int'); variant_get(try_parse_json(n), '$', 'string'); variant_get(parse_json('{}'), '$.a', 'int'); variant_get(parse_json('1'), 'a', 'int')
    parse_json('{"a":{"b":[5]}}'):a.b[0]::int; parse_json('{}'):a::string; schema_of_variant(parse_json('{"a":[1,2.5],"b":null}')); schema_of_variant(parse_json('[]')); schema_of_variant(try_parse_json(n))`,
  "Java's regular expressions": list`
    s rlike '^[\\w-\\.]+$'; s rlike '^\\p{Alpha}+$'; s rlike '\\p{Punct}'; regexp_extract_all(s, '(\\p{L})', 1); regexp_count(s, '\\p{Lower}'); regexp_substr(s, '\\Q%_\\E'); regexp_count(n, '')`,
};

/** These run in UTC and in a zone with daylight saving. */
export const DATE_CASES = [
  ...words("year quarter month day dayofweek weekday dayofyear weekofyear hour minute second last_day to_date").flatMap(
    (name) => words("dt ts tn").map((column) => `${name}(${column})`),
  ),
  ...words("year quarter mm week dd hour minute second millisecond nope").flatMap((unit) => [
    `date_trunc('${unit}', ts)`,
    `trunc(dt, '${unit}')`,
  ]),
  ...words("yyyy-MM yyyy-MM-dd-HH yyyyMMdd y/M/d yy MMM MMMM E EEEE D Q h:mm:ss.SSS a SSSSSSSSS k K XXX X xx Z").map(
    (pattern) => `date_format(ts, '${pattern}')`,
  ),
  ...list`
  date_format(dt, "yyyy'T'''"); date_format(tn, 'HH:mm'); year('2020-05-06'); hour('2020-05-06 07:08:09'); year(i); extract(year from dt); extract(second from ts); date_part('dow', dt)
  string(ts); timestamp(tn); timestamp(dt); cast(ts as timestamp_ntz); ts = tn; timestamp '2024-03-10 02:30:00'; timestamp '2024-11-03 01:30:00'; date_trunc('day', tn)
  date_add(dt, -1); date_sub(dt, 31); dt - 1; -1 + dt; dt + 1L; date_add(ts, 1); datediff(dt, ts); add_months(dt, -1); make_date(2020, 2, 29); make_date(2021, 2, 29)
  dt - interval 1 day; dt - interval 24 hours; dt - interval 1 month; ts + interval 1 day; ts - interval 25 hours; ts + interval '1-2' year to month; tn + interval '1 02:03:04.5' day to second
  ts + interval '2 days 3 hours'; ts + interval -1.5 seconds; ts + interval 1 hour * y; dt + -interval 2 weeks; ts + interval 1 day / 7; ts + interval 1 month 1 day; '2020-01-01' + interval 1 hour
  dt - date '2020-01-01' > interval 400 days; ts - tn < interval 6 hours; date '2020-01-01' + (dt - dt); interval 1 year = interval 12 months; interval 1 year > interval 1 day; ts + 1; ts - null is null
  timestampadd(hour, 25, ts); timestampadd(hour, -25, ts); timestampadd(minute, -3000, ts); timestampadd(week, -1, ts)
  date('today') = current_date; timestamp('Epoch'); timestamp 'yesterday' < now(); dt < 'tomorrow'; date_format(dt, 'yyyy')
  ts - interval 90 minutes; date_trunc('day', ts + interval 10 hours); to_date('2020-01', 'yyyy-MM'); null + dt; dt + null; ts + null; date_add(dt, '-1'); dt - null is null
  timestampadd(month, 1, tn); dateadd(day, -1, dt); timestampdiff(month, dt, ts); timestampdiff(hour, ts, tn); datediff(day, dt, ts)
  to_date('02/01/2020', 'dd/MM/yyyy'); to_date('2/1/2020', 'dd/MM/yyyy'); to_date('20200102', 'yyyyMMdd'); to_date('x'); to_date(ts, 'yyyy'); to_date('3 jan 21', 'd MMM yy'); to_timestamp('2020-01-02 03:04:05')
  to_timestamp('2020-01-02 03:04 PM', 'yyyy-MM-dd hh:mm a'); to_timestamp('2020-01-02T03:04:05.12+01:00', "yyyy-MM-dd'T'HH:mm:ss.SSSXXX"); to_timestamp_ntz('2020-01-02'); try_to_timestamp(s); to_timestamp(1)
  unix_timestamp(ts); unix_timestamp('2020-01-02 03:04:05'); unix_timestamp(dt); from_unixtime(i); from_unixtime(h, 'yyyy'); unix_millis(ts); unix_seconds(ts); unix_micros(ts); unix_date(dt); date_from_unix_date(h)
  timestamp_seconds(i); timestamp_millis(i); timestamp_micros(i); from_utc_timestamp(ts, 'Asia/Kolkata'); to_utc_timestamp(ts, '+02:00'); current_date > date '2020-01-01'; current_timestamp() = now()`,
];
