-- A new file that is withheld from a shared collection goes to "NAME (not shared)", which NAME's ban on the web binds.
DROP VIEW kept_off_the_web;
CREATE VIEW kept_off_the_web AS
    SELECT name, FALSE AS is_binding FROM webless_collections
    UNION SELECT collection, TRUE FROM copies JOIN documents ON id = document_id WHERE never_web
    UNION SELECT collection, TRUE FROM webless_collections w CROSS JOIN documents
        WHERE instr(collection, w.name || ' (not shared)') = 1
