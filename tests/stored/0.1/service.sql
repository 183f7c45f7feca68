BEGIN TRANSACTION;
CREATE TABLE tamis_provenance (
	id INTEGER NOT NULL, 
	reviewed_at VARCHAR(40) NOT NULL, 
	scan_result VARCHAR(16) NOT NULL, 
	record JSON NOT NULL, 
	PRIMARY KEY (id)
);
CREATE TABLE tamis_schema (
	version INTEGER NOT NULL, 
	PRIMARY KEY (version)
);
INSERT INTO "tamis_schema" VALUES(1);
INSERT INTO "tamis_schema" VALUES(2);
CREATE TABLE tamis_sources (
	id VARCHAR(64) NOT NULL, 
	name TEXT NOT NULL, 
	level VARCHAR(16) NOT NULL, 
	first_flagged DATE, 
	last_flagged DATE, 
	incident_count INTEGER NOT NULL, 
	details JSON NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "tamis_sources" VALUES('efdbf4337af870aeb036cc739d977e4f2689c11ad80749c921e44c5139b03961','https://shop.example/a','url','2026-12-26','2026-12-26',2,'{"severities": ["medium", "high"], "affected": [], "digests": [], "notes": ""}');
INSERT INTO "tamis_sources" VALUES('4173e9383a8505c1b111b76297481649beca70aaf5d413ea9d946032082ae8d5','https://shop.example/b','url','2026-12-26','2026-12-26',1,'{"severities": ["high"], "affected": [], "digests": [], "notes": ""}');
INSERT INTO "tamis_sources" VALUES('95c97d93e39930898cf07af98d6752e4883b5882616cb991b99af04519c4da76','shop.example','domain','2026-12-26','2026-12-26',3,'{"severities": ["medium", "high", "high"], "affected": ["https://shop.example/a", "https://shop.example/b"], "digests": [], "notes": ""}');
COMMIT;
