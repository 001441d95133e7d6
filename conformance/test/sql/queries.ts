export const TABLES = {
  emp: `SELECT * FROM VALUES
    (1, 'Ann', 10, 1200.50BD, 1.5D, DATE '2020-01-31', TIMESTAMP '2024-03-10 07:30:00', array('a', 'b'), map('k', 1), named_struct('x', 1, 'y', 'p'), true),
    (2, 'bob', 10, 900.00BD, -0.0D, DATE '2021-02-28', TIMESTAMP '2024-03-10 08:00:00', array(), map(), named_struct('x', 2, 'y', NULL), false),
    (3, 'Émile', 20, NULL, double('NaN'), DATE '2021-03-01', NULL, NULL, NULL, NULL, NULL),
    (4, NULL, NULL, 900.00BD, 0.0D, NULL, TIMESTAMP '2024-03-11 08:00:00', array(NULL, 'a'), map('k', NULL, 'j', 2), named_struct('x', NULL, 'y', 'q'), true),
    (5, 'ann', 20, 33.33BD, NULL, DATE '2021-03-04', TIMESTAMP '1969-12-31 23:59:59.5', array('c'), map('j', 5), named_struct('x', 1, 'y', 'p'), false),
    (6, '7', 40, 0.01BD, 2.25D, DATE '2020-01-31', TIMESTAMP '2024-03-10 08:00:00', array('a', 'b'), map('z', 0), named_struct('x', 0, 'y', ''), true)
    AS t(id, name, dept, pay, score, hired, seen, tags, attrs, st, ok)`,
  dept: "SELECT * FROM VALUES (10L, 'Sales', 2Y), (20L, 'Labs', 0Y), (30L, 'Empty', NULL), (NULL, 'None', 127Y) AS t(dept, title, floor)",
  big: "SELECT * FROM VALUES (9223372036854775807L, 99999999999999999999999999999999999999BD), (1L, 1BD) AS t(n, m)",
};

const list = (strings: TemplateStringsArray) =>
  strings.raw[0]!.replaceAll("\\`", "`")
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);

/** A query that ends with ORDER BY is compared in order. */
export const QUERIES = {
  "selecting and ordering": list`
    SELECT * FROM emp ORDER BY id
    SELECT id, name FROM emp ORDER BY name, id
    SELECT id FROM emp ORDER BY name DESC, id
    SELECT id FROM emp ORDER BY score NULLS LAST, id
    SELECT id FROM emp ORDER BY dept DESC NULLS FIRST, 1 DESC
    SELECT id FROM emp ORDER BY tags, id
    SELECT id FROM emp ORDER BY st DESC, id
    SELECT dept, id FROM emp ORDER BY ALL
    SELECT -id AS id FROM emp ORDER BY id
    SELECT -id AS id FROM emp ORDER BY emp.id
    SELECT -id AS id FROM emp ORDER BY id + dept, 1
    SELECT id FROM emp ORDER BY id LIMIT 2 OFFSET 1
    SELECT * EXCEPT (tags, attrs), st.* FROM emp
    SELECT id + 1 AS a, a * 2 AS b FROM emp
    SELECT DISTINCT score FROM emp
    SELECT DISTINCT tags, st FROM emp
    SELECT DISTINCT attrs FROM emp
    SELECT e.st.x, tags[0], attrs['k'], element_at(attrs, 'j') FROM emp e WHERE size(tags) > 0
    SELECT dayofweek(hired), concat(name, NULL), CAST(7.6 AS INT), 5 ^ 3, log(8), split('a.b', '[.]'), 7 / 2, 7 div 2, -7 % 3 FROM emp
    SELECT pay / 3, pay * pay, pay + 0.001, pay * score, round(pay / 7, 1) FROM emp
    SELECT struct(*), hash(*) FROM dept
    SELECT date_trunc('hour', seen), date_trunc('week', seen), date_trunc('MM', hired), date_trunc('quarter', seen), date_trunc('year', seen) FROM emp
    SELECT instr(name, 'm'), instr(name, ''), instr('', name), locate('n', name), string(dept), round(pay, 3) FROM emp
    SELECT name, st, attrs, id AS n FROM emp e WHERE e.pay > 100 AND tags IS NOT NULL
    SELECT hired + INTERVAL 1 MONTH, seen - INTERVAL 1 HOUR, hired - DATE '2020-01-01' > INTERVAL 5 DAYS FROM emp
    SELECT 'a' 'b', "text"
    SELECT id FROM emp WHERE name RLIKE '^[0-9]' AND CAST(name AS INT) > 3
    SELECT id FROM (SELECT * FROM emp) WHERE name RLIKE '^[0-9]' AND CAST(name AS INT) > 3
    SELECT CAST(name AS INT) FROM (SELECT * FROM emp WHERE id = 6)
    SELECT id FROM (SELECT * FROM emp WHERE name RLIKE '^[0-9]') WHERE CAST(name AS INT) > 3
    SELECT CASE WHEN id = 6 THEN CAST(name AS INT) END, if(id = 6, CAST(name AS INT) + 1, 0) FROM emp
    SELECT 10 / floor FROM dept
    SELECT 10 / floor FROM dept WHERE floor <> 0
    SELECT floor + 1Y FROM dept
    SELECT * FROM range(2, 9, 3)
    SELECT * FROM VALUES (1, 'a'), (2.5, NULL) AS v(n, s)
    VALUES (1, 2), (3, 4)
    TABLE dept
    FROM dept SELECT title
    SELECT nope FROM emp
    SELECT dept FROM emp, dept`,
  joins: list`
    SELECT * FROM emp JOIN dept USING (dept)
    SELECT id, dept, emp.dept, d.dept FROM emp FULL JOIN dept d USING (dept)
    SELECT id, dept, title FROM emp RIGHT JOIN dept USING (dept)
    SELECT id, title FROM emp NATURAL LEFT JOIN dept
    SELECT id, title FROM emp e LEFT JOIN dept d ON e.dept = d.dept AND d.floor > 0 AND e.id > 1
    SELECT id, title FROM emp e LEFT JOIN dept d ON e.dept = d.dept WHERE d.title IS NULL
    SELECT id, title FROM emp e RIGHT JOIN dept d ON e.dept = d.dept AND d.floor > 0 AND e.id > 1
    SELECT id, title FROM emp e FULL OUTER JOIN dept d ON e.dept = d.dept AND e.id > 1 WHERE coalesce(floor, 1) > 0
    SELECT id, title FROM emp e JOIN dept d ON e.dept <=> d.dept
    SELECT id FROM emp e LEFT SEMI JOIN dept d ON e.dept = d.dept AND floor = 0
    SELECT id FROM emp e LEFT ANTI JOIN dept d ON e.dept = d.dept AND e.id > 1
    SELECT a.id, b.id FROM emp a JOIN emp b ON a.score = b.score
    SELECT a.id, b.id FROM emp a JOIN emp b ON a.st = b.st AND a.tags = b.tags
    SELECT a.id, b.id FROM emp a JOIN emp b ON lower(a.name) = lower(b.name) AND a.id < b.id
    SELECT a.id, b.id FROM emp a LEFT JOIN emp b ON md5(a.name) = md5(upper(b.name)) OR a.id = b.id + 4
    SELECT id, title FROM emp, dept WHERE pay BETWEEN floor AND floor * 1000
    SELECT count(*) FROM emp CROSS JOIN dept
    SELECT a.id, title, b.id FROM emp a LEFT JOIN (dept d JOIN emp b ON b.dept = d.dept AND b.ok) ON a.dept = d.dept
    SELECT id, title, c FROM emp e LEFT JOIN (SELECT dept, title, 1 AS c FROM dept) d ON e.dept = d.dept
    SELECT title, n FROM dept d, LATERAL (SELECT count(*) AS n FROM emp e WHERE e.dept = d.dept)
    SELECT id, 10 / floor FROM emp e JOIN dept d ON e.dept = d.dept WHERE floor > 0 AND id / floor > 0`,
  groups: list`
    SELECT count(*), count(name), count(DISTINCT dept), count(DISTINCT dept, ok), count(name, dept), count_if(ok) FROM emp
    SELECT sum(id), sum(pay), avg(pay), avg(id), min(name), max(name), min(score + 1), max(score), sum(DISTINCT pay), avg(DISTINCT pay) FROM emp
    SELECT sum(id), avg(pay), count(*), max(name), collect_list(id), stddev(id) FROM emp WHERE id > 9
    SELECT dept, count(*), sum(pay) FILTER (WHERE ok), max(hired), min(seen) FROM emp GROUP BY dept
    SELECT score, count(*) FROM emp GROUP BY 1
    SELECT year(hired) AS y, count(*) AS n FROM emp GROUP BY y HAVING n > 1 ORDER BY y
    SELECT upper(name), sum(id) + 1 FROM emp GROUP BY upper(name) ORDER BY sum(id) DESC, 1
    SELECT md5(name) AS h, length(md5(name)), count(*) FROM emp GROUP BY md5(name)
    SELECT dept, ok, sum(id) FROM emp GROUP BY ALL
    SELECT st.x, count(*) FROM emp GROUP BY st
    SELECT tags, count(*) FROM emp GROUP BY tags
    SELECT dept, ok, sum(id), grouping(dept), grouping_id() FROM emp GROUP BY ROLLUP (dept, ok)
    SELECT dept, ok, count(*), grouping_id(dept, ok) FROM emp GROUP BY dept, ok WITH CUBE
    SELECT dept, ok, max(dept) FROM emp GROUP BY GROUPING SETS ((dept), (ok), ())
    SELECT dept, count(*) FROM emp WHERE id > 9 GROUP BY ROLLUP (dept)
    SELECT 1 FROM emp HAVING count(*) > 2
    SELECT dept FROM emp GROUP BY dept HAVING max(pay) > 100 AND dept > 1
    SELECT min(tags), max(tags), min(st), max(st), min(ok), min_by(name, pay), max_by(id, hired) FROM emp
    SELECT bool_and(ok), bool_or(ok), every(id > 0), bit_and(id), bit_or(id), bit_xor(id) FROM emp
    SELECT sort_array(collect_list(name)), sort_array(collect_set(dept)), sort_array(array_agg(pay)) FROM emp
    SELECT listagg(name, '-') WITHIN GROUP (ORDER BY id DESC), string_agg(id) WITHIN GROUP (ORDER BY id) FROM emp
    SELECT dept, stddev(pay), stddev_pop(id), variance(id), var_pop(pay), covar_pop(id, pay), covar_samp(id, pay) FROM emp GROUP BY dept
    SELECT corr(id, pay), median(id), percentile(pay, 0.3), percentile(id, array(0.1, 1)), percentile_cont(0.25) WITHIN GROUP (ORDER BY id) FROM emp
    SELECT corr(id, 1) FROM emp
    SELECT corr(id, pay) FROM emp WHERE id = 1
    SELECT sum(score), avg(score), stddev(score), var_pop(score), median(score) FROM emp
    SELECT sum(name) FROM emp WHERE id = 6
    SELECT sum(n) FROM big
    SELECT sum(m) FROM big
    SELECT dept, sum(pay * (1 - pay) * (pay + 1000000.001)), avg(pay * pay * pay - 0.5) FROM emp GROUP BY dept
    SELECT sum(pay * 999999999999999.99), avg(pay * 999999999999999.99 + pay) FROM emp
    SELECT CAST(pay AS DECIMAL(4,2)) FROM emp
    SELECT CAST(n AS INT) FROM big
    SELECT CAST(n AS DECIMAL(9,2)) FROM big
    SELECT CAST(m AS DECIMAL(38,2)) FROM big
    SELECT CAST(m AS DECIMAL(10,0)) FROM big
    SELECT avg(n), sum(floor), avg(floor) FROM big, dept
    SELECT first(name), last(name, true), any_value(id) FROM emp WHERE id = 4
    SELECT name, count(*) FROM emp GROUP BY dept
    SELECT sum(count(*)) FROM emp
    SELECT id FROM emp WHERE sum(id) > 1`,
  windows: list`
    SELECT id, row_number() OVER (ORDER BY name, id), rank() OVER (ORDER BY dept), dense_rank() OVER (ORDER BY dept DESC) FROM emp
    SELECT id, percent_rank() OVER w, cume_dist() OVER w FROM emp WINDOW w AS (PARTITION BY ok ORDER BY pay)
    SELECT id, ntile(4) OVER (ORDER BY id), lag(name) OVER (ORDER BY id), lead(pay, 2, 0) OVER (ORDER BY id), lag(name) IGNORE NULLS OVER (ORDER BY id) FROM emp
    SELECT id, sum(pay) OVER (ORDER BY dept), avg(pay) OVER (PARTITION BY dept), count(*) OVER (), max(name) OVER (ORDER BY id ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING) FROM emp
    SELECT id, sum(id) OVER (ORDER BY dept RANGE BETWEEN 10 PRECEDING AND CURRENT ROW), count(*) OVER (ORDER BY pay DESC RANGE BETWEEN 400 PRECEDING AND 1 FOLLOWING) FROM emp
    SELECT id, count(*) OVER (ORDER BY hired RANGE BETWEEN 3 PRECEDING AND CURRENT ROW), count(*) OVER (ORDER BY seen RANGE BETWEEN INTERVAL 1 HOUR PRECEDING AND CURRENT ROW) FROM emp
    SELECT id, first(name) OVER w, last(name) OVER w, last(name, true) OVER w, nth_value(name, 2) OVER w FROM emp WINDOW w AS (ORDER BY id)
    SELECT id, collect_list(name) OVER (ORDER BY id ROWS 1 PRECEDING), min(st) OVER (PARTITION BY score) FROM emp
    SELECT dept, sum(pay), sum(sum(pay)) OVER (), rank() OVER (ORDER BY count(*), dept) FROM emp GROUP BY dept
    SELECT id, pay / sum(pay) OVER (PARTITION BY dept) FROM emp
    SELECT id FROM emp QUALIFY row_number() OVER (PARTITION BY dept ORDER BY id DESC) = 1
    SELECT * FROM (SELECT id, row_number() OVER (PARTITION BY dept ORDER BY pay DESC, id) AS n FROM emp) WHERE n = 1 AND id > 1
    SELECT row_number() OVER () FROM emp`,
  "subqueries and sets": list`
    SELECT id FROM emp WHERE dept IN (SELECT dept FROM dept)
    SELECT id FROM emp WHERE dept NOT IN (SELECT dept FROM dept)
    SELECT id FROM emp WHERE dept NOT IN (SELECT dept FROM dept WHERE floor < 9)
    SELECT id, dept IN (SELECT dept FROM dept WHERE floor < 9) FROM emp WHERE dept IS NOT NULL
    SELECT id, dept IN (SELECT dept FROM dept), dept NOT IN (SELECT dept FROM dept), CASE WHEN dept NOT IN (SELECT 10) THEN 1 END FROM emp
    SELECT id FROM emp WHERE (dept, ok) IN (SELECT dept, floor > 0 FROM dept)
    SELECT id FROM emp WHERE (dept, ok) NOT IN (SELECT dept, floor > 0 FROM dept WHERE floor < 9)
    SELECT id FROM emp e WHERE EXISTS (SELECT 1 FROM dept d WHERE d.dept = e.dept AND floor < id)
    SELECT id FROM emp e WHERE NOT EXISTS (SELECT * FROM dept d WHERE d.dept = e.dept) OR id = 1
    SELECT id, (SELECT max(title) FROM dept d WHERE d.dept = e.dept), (SELECT count(*) FROM dept d WHERE d.dept = e.dept) FROM emp e
    SELECT id FROM emp e WHERE pay > (SELECT avg(pay) FROM emp o WHERE o.dept = e.dept)
    SELECT id FROM emp e WHERE EXISTS (SELECT 1 FROM dept d WHERE md5(d.title) > md5(e.name))
    SELECT dept FROM emp GROUP BY dept HAVING count(*) IN (SELECT floor FROM dept)
    SELECT (SELECT title FROM dept WHERE floor = 99), (SELECT st FROM emp WHERE id = 1).y
    SELECT (SELECT title FROM dept)
    WITH a AS (SELECT id, dept FROM emp), b(n) AS (SELECT count(*) FROM a) SELECT * FROM a x JOIN a y USING (dept), b
    WITH emp AS (SELECT id + 1 AS id FROM emp) SELECT * FROM (WITH emp AS (SELECT id * 2 AS id FROM emp) SELECT * FROM emp), emp e WHERE e.id = 2
    WITH named AS (SELECT * FROM emp WHERE id = 6) SELECT a.id FROM named a, named b WHERE CAST(a.name AS INT) = 7
    SELECT dept FROM emp UNION SELECT dept FROM dept ORDER BY dept
    SELECT id, name FROM emp UNION ALL SELECT pay, NULL FROM emp UNION ALL SELECT 0.001, 'x'
    SELECT dept FROM emp INTERSECT SELECT dept FROM dept
    SELECT dept FROM emp INTERSECT ALL SELECT dept FROM emp WHERE id > 1
    SELECT dept FROM emp EXCEPT SELECT dept FROM dept
    SELECT dept FROM emp EXCEPT ALL SELECT dept FROM dept
    SELECT 1 UNION SELECT 2 INTERSECT SELECT 3 MINUS SELECT 4
    SELECT 1 UNION ALL SELECT 1 EXCEPT ALL SELECT 1 UNION ALL SELECT 2
    (SELECT id FROM emp ORDER BY id DESC LIMIT 2) UNION ALL (SELECT id FROM emp ORDER BY id LIMIT 1)
    SELECT hired FROM emp UNION SELECT seen FROM emp
    SELECT score FROM emp UNION SELECT id FROM emp
    SELECT st FROM emp UNION SELECT named_struct('x', 1.5, 'y', 'z')
    SELECT id FROM emp UNION SELECT dept, title FROM dept`,
  generators: list`
    SELECT id, tag FROM emp LATERAL VIEW explode(tags) t AS tag
    SELECT id, t.tag FROM emp LATERAL VIEW OUTER explode(tags) t AS tag WHERE id > 1
    SELECT id, pos, col FROM emp LATERAL VIEW OUTER posexplode(tags) t
    SELECT id, k, v, tag FROM emp LATERAL VIEW explode(attrs) m AS k, v LATERAL VIEW explode(tags) t AS tag
    SELECT id, explode(tags) FROM emp
    SELECT id, posexplode_outer(attrs) FROM emp
    SELECT inline(array(st, st)) FROM emp
    SELECT explode(split(title, 'a')) AS part FROM dept ORDER BY part
    SELECT tag, count(*) FROM emp LATERAL VIEW explode(tags) AS tag GROUP BY tag
    SELECT * FROM explode(array(1, NULL))
    SELECT id, x FROM emp, LATERAL explode(sequence(1, id)) AS s(x) WHERE x > 4
    SELECT explode(id) FROM emp`,
};
