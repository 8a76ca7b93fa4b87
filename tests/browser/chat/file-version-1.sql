CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE chats (user TEXT, id TEXT, title TEXT NOT NULL, updated INTEGER NOT NULL, PRIMARY KEY (user, id));
CREATE TABLE messages (user TEXT, chat TEXT, id TEXT, json TEXT NOT NULL, place INTEGER PRIMARY KEY, UNIQUE (user, chat, id));
CREATE TABLE widgets (user TEXT, chat TEXT, key TEXT, kind TEXT, json TEXT NOT NULL, PRIMARY KEY (user, chat, key, kind));
INSERT INTO settings VALUES ('approval-secret', '5d41402abc4b2a76b9719d911017c5925d41402abc4b2a76b9719d911017c592');
INSERT INTO chats VALUES ('token', 'old', 'Hi', 1);
INSERT INTO messages VALUES ('token', 'old', 'm', '{"id":"m","role":"user","parts":[{"type":"text","text":"Hi"}]}', 1);
INSERT INTO widgets VALUES ('token', 'old', 'key', 'view', '{"page":3}');
PRAGMA user_version = 1;
