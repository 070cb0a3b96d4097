-- JSON: every setting that bears on the answers, by name. An earlier evaluation knows only three.
ALTER TABLE evaluations ADD COLUMN settings TEXT NOT NULL DEFAULT '{}';
UPDATE evaluations
SET settings = json_object('threshold', threshold, 'web', iif(uses_web, 'auto', 'off'), 'llm_model', model);
ALTER TABLE evaluations DROP COLUMN threshold;
ALTER TABLE evaluations DROP COLUMN uses_web;
ALTER TABLE evaluations DROP COLUMN model;

-- JSON: the passages that a declined question offered. From here on, a question that is yet to be asked has a row
-- too, whose outcome is 'null'.
ALTER TABLE evaluation_results ADD COLUMN closest TEXT NOT NULL DEFAULT '[]';
UPDATE evaluation_results
SET closest = coalesce((SELECT closest FROM turns WHERE id = turn_id AND route = 'none'), '[]');

DROP TRIGGER erase_results_with_their_document;
CREATE TRIGGER erase_results_with_their_document AFTER DELETE ON evaluation_documents
BEGIN
    UPDATE evaluation_results SET asked = NULL, response = '', closest = '[]' WHERE id = old.result_id;
    DELETE FROM turns WHERE id = (SELECT turn_id FROM evaluation_results WHERE id = old.result_id);
END;
