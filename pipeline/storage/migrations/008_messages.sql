-- Messages become JSON, so that they can be notes in no particular language. Those stored so far stay English text.
UPDATE failures SET message = json_quote(message);
UPDATE documents SET reading_problem = json_quote(reading_problem) WHERE reading_problem != '';
UPDATE documents SET warnings = (
    WITH RECURSIVE lines (line, rest) AS (
        SELECT NULL, documents.warnings || char(10)
        UNION ALL
        SELECT substr(rest, 1, instr(rest, char(10)) - 1), substr(rest, instr(rest, char(10)) + 1)
        FROM lines WHERE rest != ''
    )
    SELECT coalesce(group_concat(json_quote(line), char(10)), '') FROM lines WHERE line != ''
) WHERE warnings != ''
