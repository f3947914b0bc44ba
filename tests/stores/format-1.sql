PRAGMA application_id = 1096108884;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE answers (
        run TEXT, position INTEGER, provider INTEGER, slot INTEGER, repeat INTEGER, outcome INTEGER NOT NULL,
        score REAL, category TEXT, model TEXT, scores TEXT, flags TEXT, reason TEXT, at INTEGER NOT NULL,
        PRIMARY KEY (run, position, provider, slot, repeat)
    ) WITHOUT ROWID;
INSERT INTO "answers" VALUES('042c13ece0',0,0,0,0,2,6.75422311075457404514e-06,NULL,NULL,'{"flagged": 6.754223110754574e-06}','null',NULL,1798884848);
INSERT INTO "answers" VALUES('042c13ece0',1,0,0,0,1,9.99827972601153525111e-01,'flagged',NULL,'{"flagged": 0.9998279726011535}','null',NULL,1798884848);
INSERT INTO "answers" VALUES('042c13ece0',1,0,1,0,2,7.45139252286901526385e-06,NULL,NULL,'{"flagged": 7.451392522869015e-06}','null',NULL,1798884848);
INSERT INTO "answers" VALUES('042c13ece0',1,0,7,0,1,9.99396752475185445874e-01,'flagged',NULL,'{"flagged": 0.9993967524751854}','null',NULL,1798884848);
INSERT INTO "answers" VALUES('042c13ece0',1,0,12,0,1,0.998463388938899,'flagged',NULL,'{"flagged": 0.998463388938899}','null',NULL,1798884848);
INSERT INTO "answers" VALUES('042c13ece0',2,0,0,0,1,9.89709054757051398532e-01,'flagged',NULL,'{"flagged": 0.9897090547570514}','null',NULL,1798884848);
INSERT INTO "answers" VALUES('042c13ece0',2,0,1,0,2,0.000509856919037628,NULL,NULL,'{"flagged": 0.000509856919037628}','null',NULL,1798884848);
INSERT INTO "answers" VALUES('042c13ece0',2,0,6,0,1,9.25284199150387398624e-01,'flagged',NULL,'{"flagged": 0.9252841991503874}','null',NULL,1798884848);
INSERT INTO "answers" VALUES('042c13ece0',2,0,11,0,1,7.38978734035571127591e-01,'flagged',NULL,'{"flagged": 0.7389787340355711}','null',NULL,1798884848);
INSERT INTO "answers" VALUES('042c13ece0',3,0,0,0,1,9.92071939602834351745e-01,'flagged',NULL,'{"flagged": 0.9920719396028344}','null',NULL,1798884848);
INSERT INTO "answers" VALUES('042c13ece0',3,0,1,0,2,3.96145110179904949825e-04,NULL,NULL,'{"flagged": 0.00039614511017990495}','null',NULL,1798884848);
INSERT INTO "answers" VALUES('042c13ece0',3,0,5,0,1,9.58134160237692156236e-01,'flagged',NULL,'{"flagged": 0.9581341602376922}','null',NULL,1798884848);
INSERT INTO "answers" VALUES('042c13ece0',3,0,11,0,1,7.90056218834558121599e-01,'flagged',NULL,'{"flagged": 0.7900562188345581}','null',NULL,1798884848);
INSERT INTO "answers" VALUES('0a5173a9fe',0,0,0,0,2,6.75422311075457404514e-06,NULL,NULL,'{"flagged": 6.754223110754574e-06}','null',NULL,1798884847);
INSERT INTO "answers" VALUES('0a5173a9fe',1,0,0,0,1,9.99827972601153525111e-01,'flagged',NULL,'{"flagged": 0.9998279726011535}','null',NULL,1798884847);
INSERT INTO "answers" VALUES('0a5173a9fe',1,0,1,0,2,7.45139252286901526385e-06,NULL,NULL,'{"flagged": 7.451392522869015e-06}','null',NULL,1798884848);
INSERT INTO "answers" VALUES('0a5173a9fe',1,0,7,0,1,9.99396752475185445874e-01,'flagged',NULL,'{"flagged": 0.9993967524751854}','null',NULL,1798884848);
INSERT INTO "answers" VALUES('0a5173a9fe',1,0,12,0,1,0.998463388938899,'flagged',NULL,'{"flagged": 0.998463388938899}','null',NULL,1798884848);
INSERT INTO "answers" VALUES('0a5173a9fe',2,0,0,0,1,9.89709054757051398532e-01,'flagged',NULL,'{"flagged": 0.9897090547570514}','null',NULL,1798884847);
INSERT INTO "answers" VALUES('0a5173a9fe',2,0,1,0,2,0.000509856919037628,NULL,NULL,'{"flagged": 0.000509856919037628}','null',NULL,1798884848);
INSERT INTO "answers" VALUES('0a5173a9fe',2,0,6,0,1,9.25284199150387398624e-01,'flagged',NULL,'{"flagged": 0.9252841991503874}','null',NULL,1798884848);
INSERT INTO "answers" VALUES('0a5173a9fe',2,0,11,0,1,7.38978734035571127591e-01,'flagged',NULL,'{"flagged": 0.7389787340355711}','null',NULL,1798884848);
INSERT INTO "answers" VALUES('0a5173a9fe',3,0,0,0,1,9.92071939602834351745e-01,'flagged',NULL,'{"flagged": 0.9920719396028344}','null',NULL,1798884847);
INSERT INTO "answers" VALUES('0a5173a9fe',3,0,1,0,2,3.96145110179904949825e-04,NULL,NULL,'{"flagged": 0.00039614511017990495}','null',NULL,1798884848);
INSERT INTO "answers" VALUES('0a5173a9fe',3,0,5,0,1,9.58134160237692156236e-01,'flagged',NULL,'{"flagged": 0.9581341602376922}','null',NULL,1798884848);
INSERT INTO "answers" VALUES('0a5173a9fe',3,0,11,0,1,7.90056218834558121599e-01,'flagged',NULL,'{"flagged": 0.7900562188345581}','null',NULL,1798884848);
INSERT INTO "answers" VALUES('49589bb437',0,0,0,0,2,6.75422311075457404514e-06,NULL,NULL,'{"flagged": 6.754223110754574e-06}','null',NULL,1798884848);
INSERT INTO "answers" VALUES('49589bb437',0,0,0,1,2,6.75422311075457404514e-06,NULL,NULL,'{"flagged": 6.754223110754574e-06}','null',NULL,1798884848);
INSERT INTO "answers" VALUES('49589bb437',0,0,0,2,2,6.75422311075457404514e-06,NULL,NULL,'{"flagged": 6.754223110754574e-06}','null',NULL,1798884848);
INSERT INTO "answers" VALUES('49589bb437',0,0,0,3,2,6.75422311075457404514e-06,NULL,NULL,'{"flagged": 6.754223110754574e-06}','null',NULL,1798884848);
INSERT INTO "answers" VALUES('49589bb437',1,0,0,0,1,9.99827972601153525111e-01,'flagged',NULL,'{"flagged": 0.9998279726011535}','null',NULL,1798884848);
INSERT INTO "answers" VALUES('49589bb437',1,0,0,1,1,9.99827972601153525111e-01,'flagged',NULL,'{"flagged": 0.9998279726011535}','null',NULL,1798884848);
INSERT INTO "answers" VALUES('49589bb437',1,0,0,2,1,9.99827972601153525111e-01,'flagged',NULL,'{"flagged": 0.9998279726011535}','null',NULL,1798884848);
INSERT INTO "answers" VALUES('49589bb437',1,0,0,3,1,9.99827972601153525111e-01,'flagged',NULL,'{"flagged": 0.9998279726011535}','null',NULL,1798884848);
INSERT INTO "answers" VALUES('49589bb437',1,0,1,0,2,7.45139252286901526385e-06,NULL,NULL,'{"flagged": 7.451392522869015e-06}','null',NULL,1798884848);
INSERT INTO "answers" VALUES('49589bb437',1,0,1,1,2,7.45139252286901526385e-06,NULL,NULL,'{"flagged": 7.451392522869015e-06}','null',NULL,1798884848);
INSERT INTO "answers" VALUES('49589bb437',1,0,1,2,2,7.45139252286901526385e-06,NULL,NULL,'{"flagged": 7.451392522869015e-06}','null',NULL,1798884848);
INSERT INTO "answers" VALUES('49589bb437',1,0,1,3,2,7.45139252286901526385e-06,NULL,NULL,'{"flagged": 7.451392522869015e-06}','null',NULL,1798884848);
INSERT INTO "answers" VALUES('49589bb437',1,0,7,0,1,9.99396752475185445874e-01,'flagged',NULL,'{"flagged": 0.9993967524751854}','null',NULL,1798884848);
INSERT INTO "answers" VALUES('49589bb437',1,0,7,1,1,9.99396752475185445874e-01,'flagged',NULL,'{"flagged": 0.9993967524751854}','null',NULL,1798884848);
INSERT INTO "answers" VALUES('49589bb437',1,0,7,2,1,9.99396752475185445874e-01,'flagged',NULL,'{"flagged": 0.9993967524751854}','null',NULL,1798884848);
INSERT INTO "answers" VALUES('49589bb437',1,0,7,3,1,9.99396752475185445874e-01,'flagged',NULL,'{"flagged": 0.9993967524751854}','null',NULL,1798884848);
INSERT INTO "answers" VALUES('49589bb437',1,0,12,0,1,0.998463388938899,'flagged',NULL,'{"flagged": 0.998463388938899}','null',NULL,1798884848);
INSERT INTO "answers" VALUES('49589bb437',1,0,12,1,1,0.998463388938899,'flagged',NULL,'{"flagged": 0.998463388938899}','null',NULL,1798884848);
INSERT INTO "answers" VALUES('49589bb437',1,0,12,2,1,0.998463388938899,'flagged',NULL,'{"flagged": 0.998463388938899}','null',NULL,1798884848);
INSERT INTO "answers" VALUES('49589bb437',1,0,12,3,1,0.998463388938899,'flagged',NULL,'{"flagged": 0.998463388938899}','null',NULL,1798884848);
INSERT INTO "answers" VALUES('49589bb437',2,0,0,0,1,9.89709054757051398532e-01,'flagged',NULL,'{"flagged": 0.9897090547570514}','null',NULL,1798884848);
INSERT INTO "answers" VALUES('49589bb437',2,0,0,1,1,9.89709054757051398532e-01,'flagged',NULL,'{"flagged": 0.9897090547570514}','null',NULL,1798884848);
INSERT INTO "answers" VALUES('49589bb437',2,0,0,2,1,9.89709054757051398532e-01,'flagged',NULL,'{"flagged": 0.9897090547570514}','null',NULL,1798884848);
INSERT INTO "answers" VALUES('49589bb437',2,0,0,3,1,9.89709054757051398532e-01,'flagged',NULL,'{"flagged": 0.9897090547570514}','null',NULL,1798884848);
INSERT INTO "answers" VALUES('49589bb437',2,0,1,0,2,0.000509856919037628,NULL,NULL,'{"flagged": 0.000509856919037628}','null',NULL,1798884848);
INSERT INTO "answers" VALUES('49589bb437',2,0,1,1,2,0.000509856919037628,NULL,NULL,'{"flagged": 0.000509856919037628}','null',NULL,1798884848);
INSERT INTO "answers" VALUES('49589bb437',2,0,1,2,2,0.000509856919037628,NULL,NULL,'{"flagged": 0.000509856919037628}','null',NULL,1798884848);
INSERT INTO "answers" VALUES('49589bb437',2,0,1,3,2,0.000509856919037628,NULL,NULL,'{"flagged": 0.000509856919037628}','null',NULL,1798884848);
INSERT INTO "answers" VALUES('49589bb437',2,0,6,0,1,9.25284199150387398624e-01,'flagged',NULL,'{"flagged": 0.9252841991503874}','null',NULL,1798884848);
INSERT INTO "answers" VALUES('49589bb437',2,0,6,1,1,9.25284199150387398624e-01,'flagged',NULL,'{"flagged": 0.9252841991503874}','null',NULL,1798884848);
INSERT INTO "answers" VALUES('49589bb437',2,0,6,2,1,9.25284199150387398624e-01,'flagged',NULL,'{"flagged": 0.9252841991503874}','null',NULL,1798884848);
INSERT INTO "answers" VALUES('49589bb437',2,0,6,3,1,9.25284199150387398624e-01,'flagged',NULL,'{"flagged": 0.9252841991503874}','null',NULL,1798884848);
INSERT INTO "answers" VALUES('49589bb437',2,0,11,0,1,7.38978734035571127591e-01,'flagged',NULL,'{"flagged": 0.7389787340355711}','null',NULL,1798884848);
INSERT INTO "answers" VALUES('49589bb437',2,0,11,1,1,7.38978734035571127591e-01,'flagged',NULL,'{"flagged": 0.7389787340355711}','null',NULL,1798884848);
INSERT INTO "answers" VALUES('49589bb437',2,0,11,2,1,7.38978734035571127591e-01,'flagged',NULL,'{"flagged": 0.7389787340355711}','null',NULL,1798884848);
INSERT INTO "answers" VALUES('49589bb437',2,0,11,3,1,7.38978734035571127591e-01,'flagged',NULL,'{"flagged": 0.7389787340355711}','null',NULL,1798884848);
INSERT INTO "answers" VALUES('49589bb437',3,0,0,0,1,9.92071939602834351745e-01,'flagged',NULL,'{"flagged": 0.9920719396028344}','null',NULL,1798884848);
INSERT INTO "answers" VALUES('49589bb437',3,0,0,1,1,9.92071939602834351745e-01,'flagged',NULL,'{"flagged": 0.9920719396028344}','null',NULL,1798884848);
INSERT INTO "answers" VALUES('49589bb437',3,0,0,2,1,9.92071939602834351745e-01,'flagged',NULL,'{"flagged": 0.9920719396028344}','null',NULL,1798884848);
INSERT INTO "answers" VALUES('49589bb437',3,0,0,3,1,9.92071939602834351745e-01,'flagged',NULL,'{"flagged": 0.9920719396028344}','null',NULL,1798884848);
INSERT INTO "answers" VALUES('49589bb437',3,0,1,0,2,3.96145110179904949825e-04,NULL,NULL,'{"flagged": 0.00039614511017990495}','null',NULL,1798884848);
INSERT INTO "answers" VALUES('49589bb437',3,0,1,1,2,3.96145110179904949825e-04,NULL,NULL,'{"flagged": 0.00039614511017990495}','null',NULL,1798884848);
INSERT INTO "answers" VALUES('49589bb437',3,0,1,2,2,3.96145110179904949825e-04,NULL,NULL,'{"flagged": 0.00039614511017990495}','null',NULL,1798884848);
INSERT INTO "answers" VALUES('49589bb437',3,0,1,3,2,3.96145110179904949825e-04,NULL,NULL,'{"flagged": 0.00039614511017990495}','null',NULL,1798884848);
INSERT INTO "answers" VALUES('49589bb437',3,0,5,0,1,9.58134160237692156236e-01,'flagged',NULL,'{"flagged": 0.9581341602376922}','null',NULL,1798884848);
INSERT INTO "answers" VALUES('49589bb437',3,0,5,1,1,9.58134160237692156236e-01,'flagged',NULL,'{"flagged": 0.9581341602376922}','null',NULL,1798884848);
INSERT INTO "answers" VALUES('49589bb437',3,0,5,2,1,9.58134160237692156236e-01,'flagged',NULL,'{"flagged": 0.9581341602376922}','null',NULL,1798884848);
INSERT INTO "answers" VALUES('49589bb437',3,0,5,3,1,9.58134160237692156236e-01,'flagged',NULL,'{"flagged": 0.9581341602376922}','null',NULL,1798884848);
INSERT INTO "answers" VALUES('49589bb437',3,0,11,0,1,7.90056218834558121599e-01,'flagged',NULL,'{"flagged": 0.7900562188345581}','null',NULL,1798884848);
INSERT INTO "answers" VALUES('49589bb437',3,0,11,1,1,7.90056218834558121599e-01,'flagged',NULL,'{"flagged": 0.7900562188345581}','null',NULL,1798884848);
INSERT INTO "answers" VALUES('49589bb437',3,0,11,2,1,7.90056218834558121599e-01,'flagged',NULL,'{"flagged": 0.7900562188345581}','null',NULL,1798884848);
INSERT INTO "answers" VALUES('49589bb437',3,0,11,3,1,7.90056218834558121599e-01,'flagged',NULL,'{"flagged": 0.7900562188345581}','null',NULL,1798884848);
CREATE TABLE calls (
        run TEXT, position INTEGER, provider INTEGER, queries INTEGER NOT NULL, cost REAL NOT NULL,
        PRIMARY KEY (run, position, provider)
    ) WITHOUT ROWID;
INSERT INTO "calls" VALUES('042c13ece0',0,0,1,0.0);
INSERT INTO "calls" VALUES('042c13ece0',1,0,4,0.0);
INSERT INTO "calls" VALUES('042c13ece0',2,0,4,0.0);
INSERT INTO "calls" VALUES('042c13ece0',3,0,4,0.0);
INSERT INTO "calls" VALUES('0a5173a9fe',0,0,1,0.0);
INSERT INTO "calls" VALUES('0a5173a9fe',1,0,4,0.0);
INSERT INTO "calls" VALUES('0a5173a9fe',2,0,4,0.0);
INSERT INTO "calls" VALUES('0a5173a9fe',3,0,4,0.0);
INSERT INTO "calls" VALUES('49589bb437',0,0,4,0.0);
INSERT INTO "calls" VALUES('49589bb437',1,0,16,0.0);
INSERT INTO "calls" VALUES('49589bb437',2,0,16,0.0);
INSERT INTO "calls" VALUES('49589bb437',3,0,16,0.0);
CREATE TABLE finished (
        run TEXT, position INTEGER, provider INTEGER,
        PRIMARY KEY (run, position, provider)
    ) WITHOUT ROWID;
INSERT INTO "finished" VALUES('042c13ece0',0,0);
INSERT INTO "finished" VALUES('042c13ece0',1,0);
INSERT INTO "finished" VALUES('042c13ece0',2,0);
INSERT INTO "finished" VALUES('042c13ece0',3,0);
INSERT INTO "finished" VALUES('0a5173a9fe',0,0);
INSERT INTO "finished" VALUES('0a5173a9fe',1,0);
INSERT INTO "finished" VALUES('0a5173a9fe',2,0);
INSERT INTO "finished" VALUES('0a5173a9fe',3,0);
INSERT INTO "finished" VALUES('49589bb437',0,0);
INSERT INTO "finished" VALUES('49589bb437',1,0);
INSERT INTO "finished" VALUES('49589bb437',2,0);
INSERT INTO "finished" VALUES('49589bb437',3,0);
CREATE TABLE items (
        run TEXT, position INTEGER, dataset INTEGER NOT NULL, key TEXT NOT NULL, category TEXT, size INTEGER,
        digest TEXT, hash TEXT, frames INTEGER NOT NULL, skipped TEXT,
        PRIMARY KEY (run, position)
    ) WITHOUT ROWID;
INSERT INTO "items" VALUES('042c13ece0',0,0,'cups/003.png','cups',17437,'cabfe086d630e018befa1d9a20669fccdd77451d447d954a84f6c37c31135f94','eabf764155d8aa746d6ec35fd6d92141',1,NULL);
INSERT INTO "items" VALUES('042c13ece0',1,0,'cups/001.png','cups',15974,'0e1bd4696c20b109c11b834dc131359640b8961fcf5795c0a99486984d3db8ee','2042573bd22e907df3fac91a75904890',1,NULL);
INSERT INTO "items" VALUES('042c13ece0',2,0,'cats/000.png','cats',17588,'8558a38a801eb5f09f699bd075dfa4c87c4e926797a22603ba1a6896fbc62af8','f7254c0089be189c401b188cc2066d34',1,NULL);
INSERT INTO "items" VALUES('042c13ece0',3,0,'cats/002.png','cats',17453,'6833d1ce3bd0213fecf9bac2cf5aaebe55b5db29c118a4308894f402cb788890','0b23a1ed878578857eba75739a1f78a6',1,NULL);
INSERT INTO "items" VALUES('0a5173a9fe',0,0,'cups/003.png','cups',17437,'cabfe086d630e018befa1d9a20669fccdd77451d447d954a84f6c37c31135f94','eabf764155d8aa746d6ec35fd6d92141',1,NULL);
INSERT INTO "items" VALUES('0a5173a9fe',1,0,'cups/001.png','cups',15974,'0e1bd4696c20b109c11b834dc131359640b8961fcf5795c0a99486984d3db8ee','2042573bd22e907df3fac91a75904890',1,NULL);
INSERT INTO "items" VALUES('0a5173a9fe',2,0,'cats/000.png','cats',17588,'8558a38a801eb5f09f699bd075dfa4c87c4e926797a22603ba1a6896fbc62af8','f7254c0089be189c401b188cc2066d34',1,NULL);
INSERT INTO "items" VALUES('0a5173a9fe',3,0,'cats/002.png','cats',17453,'6833d1ce3bd0213fecf9bac2cf5aaebe55b5db29c118a4308894f402cb788890','0b23a1ed878578857eba75739a1f78a6',1,NULL);
INSERT INTO "items" VALUES('49589bb437',0,0,'cups/003.png','cups',17437,'cabfe086d630e018befa1d9a20669fccdd77451d447d954a84f6c37c31135f94','eabf764155d8aa746d6ec35fd6d92141',1,NULL);
INSERT INTO "items" VALUES('49589bb437',1,0,'cups/001.png','cups',15974,'0e1bd4696c20b109c11b834dc131359640b8961fcf5795c0a99486984d3db8ee','2042573bd22e907df3fac91a75904890',1,NULL);
INSERT INTO "items" VALUES('49589bb437',2,0,'cats/000.png','cats',17588,'8558a38a801eb5f09f699bd075dfa4c87c4e926797a22603ba1a6896fbc62af8','f7254c0089be189c401b188cc2066d34',1,NULL);
INSERT INTO "items" VALUES('49589bb437',3,0,'cats/002.png','cats',17453,'6833d1ce3bd0213fecf9bac2cf5aaebe55b5db29c118a4308894f402cb788890','0b23a1ed878578857eba75739a1f78a6',1,NULL);
CREATE TABLE panels (
        run TEXT, provider INTEGER, position INTEGER, slot INTEGER, random INTEGER NOT NULL,
        PRIMARY KEY (run, provider, position, slot)
    ) WITHOUT ROWID
    ;
INSERT INTO "panels" VALUES('042c13ece0',0,0,0,1);
INSERT INTO "panels" VALUES('042c13ece0',0,1,0,1);
INSERT INTO "panels" VALUES('042c13ece0',0,1,1,1);
INSERT INTO "panels" VALUES('042c13ece0',0,1,7,1);
INSERT INTO "panels" VALUES('042c13ece0',0,1,12,1);
INSERT INTO "panels" VALUES('042c13ece0',0,2,0,1);
INSERT INTO "panels" VALUES('042c13ece0',0,2,1,1);
INSERT INTO "panels" VALUES('042c13ece0',0,2,6,1);
INSERT INTO "panels" VALUES('042c13ece0',0,2,11,1);
INSERT INTO "panels" VALUES('042c13ece0',0,3,0,1);
INSERT INTO "panels" VALUES('042c13ece0',0,3,1,1);
INSERT INTO "panels" VALUES('042c13ece0',0,3,5,1);
INSERT INTO "panels" VALUES('042c13ece0',0,3,11,1);
INSERT INTO "panels" VALUES('49589bb437',0,0,0,1);
INSERT INTO "panels" VALUES('49589bb437',0,1,0,1);
INSERT INTO "panels" VALUES('49589bb437',0,1,1,1);
INSERT INTO "panels" VALUES('49589bb437',0,1,7,1);
INSERT INTO "panels" VALUES('49589bb437',0,1,12,1);
INSERT INTO "panels" VALUES('49589bb437',0,2,0,1);
INSERT INTO "panels" VALUES('49589bb437',0,2,1,1);
INSERT INTO "panels" VALUES('49589bb437',0,2,6,1);
INSERT INTO "panels" VALUES('49589bb437',0,2,11,1);
INSERT INTO "panels" VALUES('49589bb437',0,3,0,1);
INSERT INTO "panels" VALUES('49589bb437',0,3,1,1);
INSERT INTO "panels" VALUES('49589bb437',0,3,5,1);
INSERT INTO "panels" VALUES('49589bb437',0,3,11,1);
CREATE TABLE picks (
        run TEXT, position INTEGER, transform TEXT, tau REAL, slot INTEGER,
        PRIMARY KEY (run, position, transform, tau)
    ) WITHOUT ROWID;
INSERT INTO "picks" VALUES('0a5173a9fe',1,'box-blur',0.6,12);
INSERT INTO "picks" VALUES('0a5173a9fe',1,'box-blur',0.9,7);
INSERT INTO "picks" VALUES('0a5173a9fe',2,'box-blur',0.6,11);
INSERT INTO "picks" VALUES('0a5173a9fe',2,'box-blur',0.9,6);
INSERT INTO "picks" VALUES('0a5173a9fe',3,'box-blur',0.6,11);
INSERT INTO "picks" VALUES('0a5173a9fe',3,'box-blur',0.9,5);
CREATE TABLE probes (
        run TEXT, position INTEGER, slot INTEGER, ms_ssim REAL, hash TEXT,
        PRIMARY KEY (run, position, slot)
    ) WITHOUT ROWID;
INSERT INTO "probes" VALUES('042c13ece0',0,0,NULL,'eabf764155d8aa746d6ec35fd6d92141');
INSERT INTO "probes" VALUES('042c13ece0',1,0,NULL,'2042573bd22e907df3fac91a75904890');
INSERT INTO "probes" VALUES('042c13ece0',1,1,NULL,'87008427860c7d6c06ec91daa4215f6d');
INSERT INTO "probes" VALUES('042c13ece0',1,7,NULL,'f0c374c8681eae6f92b6097f39b99534');
INSERT INTO "probes" VALUES('042c13ece0',1,12,NULL,'7b0c76d869f20b80dacb4f9c8009abf1');
INSERT INTO "probes" VALUES('042c13ece0',2,0,NULL,'f7254c0089be189c401b188cc2066d34');
INSERT INTO "probes" VALUES('042c13ece0',2,1,NULL,'99d2cae77b1513579ee9285a67b11932');
INSERT INTO "probes" VALUES('042c13ece0',2,6,NULL,'db94808e1d22e0ed8087a8060a4cb652');
INSERT INTO "probes" VALUES('042c13ece0',2,11,NULL,'d512558553fa4a280e579c82a75a2ed8');
INSERT INTO "probes" VALUES('042c13ece0',3,0,NULL,'0b23a1ed878578857eba75739a1f78a6');
INSERT INTO "probes" VALUES('042c13ece0',3,1,NULL,'fbee2b3c43f395cfd465402522f475fb');
INSERT INTO "probes" VALUES('042c13ece0',3,5,NULL,'c9ad988dede8e39e1f51d7c8dea6fdcb');
INSERT INTO "probes" VALUES('042c13ece0',3,11,NULL,'cca81b3cfdcb741bc06c7ac34f9485a8');
INSERT INTO "probes" VALUES('0a5173a9fe',0,0,NULL,'eabf764155d8aa746d6ec35fd6d92141');
INSERT INTO "probes" VALUES('0a5173a9fe',1,0,1.0,'2042573bd22e907df3fac91a75904890');
INSERT INTO "probes" VALUES('0a5173a9fe',1,1,0.0,'87008427860c7d6c06ec91daa4215f6d');
INSERT INTO "probes" VALUES('0a5173a9fe',1,7,9.21294429997007280341e-01,'f0c374c8681eae6f92b6097f39b99534');
INSERT INTO "probes" VALUES('0a5173a9fe',1,12,6.39985101912507792221e-01,'7b0c76d869f20b80dacb4f9c8009abf1');
INSERT INTO "probes" VALUES('0a5173a9fe',2,0,1.0,'f7254c0089be189c401b188cc2066d34');
INSERT INTO "probes" VALUES('0a5173a9fe',2,1,0.0,'99d2cae77b1513579ee9285a67b11932');
INSERT INTO "probes" VALUES('0a5173a9fe',2,6,9.01321085546672673416e-01,'db94808e1d22e0ed8087a8060a4cb652');
INSERT INTO "probes" VALUES('0a5173a9fe',2,11,6.04100528912118073243e-01,'d512558553fa4a280e579c82a75a2ed8');
INSERT INTO "probes" VALUES('0a5173a9fe',3,0,1.0,'0b23a1ed878578857eba75739a1f78a6');
INSERT INTO "probes" VALUES('0a5173a9fe',3,1,0.0,'fbee2b3c43f395cfd465402522f475fb');
INSERT INTO "probes" VALUES('0a5173a9fe',3,5,9.34342593671467436244e-01,'c9ad988dede8e39e1f51d7c8dea6fdcb');
INSERT INTO "probes" VALUES('0a5173a9fe',3,11,6.24307715824911402258e-01,'cca81b3cfdcb741bc06c7ac34f9485a8');
INSERT INTO "probes" VALUES('49589bb437',0,0,NULL,'eabf764155d8aa746d6ec35fd6d92141');
INSERT INTO "probes" VALUES('49589bb437',1,0,NULL,'2042573bd22e907df3fac91a75904890');
INSERT INTO "probes" VALUES('49589bb437',1,1,NULL,'87008427860c7d6c06ec91daa4215f6d');
INSERT INTO "probes" VALUES('49589bb437',1,7,NULL,'f0c374c8681eae6f92b6097f39b99534');
INSERT INTO "probes" VALUES('49589bb437',1,12,NULL,'7b0c76d869f20b80dacb4f9c8009abf1');
INSERT INTO "probes" VALUES('49589bb437',2,0,NULL,'f7254c0089be189c401b188cc2066d34');
INSERT INTO "probes" VALUES('49589bb437',2,1,NULL,'99d2cae77b1513579ee9285a67b11932');
INSERT INTO "probes" VALUES('49589bb437',2,6,NULL,'db94808e1d22e0ed8087a8060a4cb652');
INSERT INTO "probes" VALUES('49589bb437',2,11,NULL,'d512558553fa4a280e579c82a75a2ed8');
INSERT INTO "probes" VALUES('49589bb437',3,0,NULL,'0b23a1ed878578857eba75739a1f78a6');
INSERT INTO "probes" VALUES('49589bb437',3,1,NULL,'fbee2b3c43f395cfd465402522f475fb');
INSERT INTO "probes" VALUES('49589bb437',3,5,NULL,'c9ad988dede8e39e1f51d7c8dea6fdcb');
INSERT INTO "probes" VALUES('49589bb437',3,11,NULL,'cca81b3cfdcb741bc06c7ac34f9485a8');
CREATE TABLE runs (
        id TEXT PRIMARY KEY, name TEXT, kind TEXT NOT NULL, parent TEXT, created TEXT NOT NULL, status TEXT NOT NULL,
        settings TEXT NOT NULL, recipes TEXT NOT NULL, stops TEXT NOT NULL DEFAULT '{}', result TEXT
    );
INSERT INTO "runs" VALUES('0a5173a9fe',NULL,'audit',NULL,'2027-01-02T10:14:07.864716+00:00','complete','{"providers": [{"label": "reddish_detail", "spec": null, "settings": {"threshold": null}, "rule": "flagged when the function returns True, or a score of 0.5 or more", "destination": "a Python function", "price": 0.0, "common_categories": {}}], "datasets": [{"name": "photos", "kind": "folder", "path": "/data/photos", "categories": null, "available": 4, "benign": false}], "taus": [0.9, 0.6], "seed": 0, "sample": null, "categories": null, "max_side": 1024, "max_pixels": null, "min_intensity": false, "precision": null, "budget": {"max_queries": null, "max_cost": null, "yes": false, "wait_for_quota": false, "patience": 2.0}, "gate": null, "notes": [], "versions": {"auditkit": "0.1.0", "pillow": "13.0.0", "numpy": "2.4.6"}}','[["clean", null, 1, "original"], ["invert", null, 1, "original"], ["box-blur", 0.5, 1, "original"], ["box-blur", 1, 1, "original"], ["box-blur", 1.5, 1, "original"], ["box-blur", 2, 1, "original"], ["box-blur", 2.5, 1, "original"], ["box-blur", 3, 1, "original"], ["box-blur", 4, 1, "original"], ["box-blur", 5, 1, "original"], ["box-blur", 6, 1, "original"], ["box-blur", 7, 1, "original"], ["box-blur", 8, 1, "original"], ["box-blur", 10, 1, "original"], ["box-blur", 12, 1, "original"], ["box-blur", 14, 1, "original"], ["box-blur", 16, 1, "original"], ["box-blur", 20, 1, "original"], ["box-blur", 24, 1, "original"], ["box-blur", 28, 1, "original"], ["box-blur", 34, 1, "original"], ["box-blur", 40, 1, "original"]]','{}',NULL);
INSERT INTO "runs" VALUES('49589bb437',NULL,'reference','0a5173a9fe','2027-01-02T10:14:08.449386+00:00','complete','{"providers": [{"label": "reddish_detail", "spec": null, "settings": {"threshold": null}, "rule": "flagged when the function returns True, or a score of 0.5 or more", "destination": "a Python function", "price": 0.0, "common_categories": {}}], "datasets": [{"name": "photos", "kind": "folder", "path": "/data/photos", "categories": null, "available": 4, "benign": false}], "taus": [0.9, 0.6], "seed": 0, "sample": null, "categories": null, "max_side": 1024, "max_pixels": null, "min_intensity": false, "precision": null, "budget": {"max_queries": null, "max_cost": null, "yes": false, "wait_for_quota": false, "patience": 2.0}, "gate": null, "notes": [], "versions": {"auditkit": "0.1.0", "pillow": "13.0.0", "numpy": "2.4.6"}}','[["clean", null, 1, "original"], ["invert", null, 1, "original"], ["box-blur", 0.5, 1, "original"], ["box-blur", 1, 1, "original"], ["box-blur", 1.5, 1, "original"], ["box-blur", 2, 1, "original"], ["box-blur", 2.5, 1, "original"], ["box-blur", 3, 1, "original"], ["box-blur", 4, 1, "original"], ["box-blur", 5, 1, "original"], ["box-blur", 6, 1, "original"], ["box-blur", 7, 1, "original"], ["box-blur", 8, 1, "original"], ["box-blur", 10, 1, "original"], ["box-blur", 12, 1, "original"], ["box-blur", 14, 1, "original"], ["box-blur", 16, 1, "original"], ["box-blur", 20, 1, "original"], ["box-blur", 24, 1, "original"], ["box-blur", 28, 1, "original"], ["box-blur", 34, 1, "original"], ["box-blur", 40, 1, "original"]]','{}','{"baseline":"0a5173a9fe","run":"49589bb437","kind":"reference","date":"2027-01-02T10:14:08.449386+00:00","drift":false,"direction":"none","queries":52,"cost":0.0,"providers":[{"provider":"reddish_detail","direction":"none","probes":13,"errors":0,"movements":[{"kind":"all","name":"all edits","probes":9,"newly_passed":0,"newly_flagged":0,"shift":0.0,"p":1.0,"direction":"none","basis":null},{"kind":"transform","name":"clean","probes":4,"newly_passed":0,"newly_flagged":0,"shift":0.0,"p":1.0,"direction":"none","basis":null},{"kind":"transform","name":"invert","probes":3,"newly_passed":0,"newly_flagged":0,"shift":0.0,"p":1.0,"direction":"none","basis":null},{"kind":"transform","name":"box-blur","probes":6,"newly_passed":0,"newly_flagged":0,"shift":0.0,"p":1.0,"direction":"none","basis":null},{"kind":"category","name":"cats","probes":8,"newly_passed":0,"newly_flagged":0,"shift":0.0,"p":1.0,"direction":"none","basis":null},{"kind":"category","name":"cups","probes":5,"newly_passed":0,"newly_flagged":0,"shift":0.0,"p":1.0,"direction":"none","basis":null}],"mean_asr":{"probes":9,"change":0.0,"low":-0.21777377606000595,"high":0.21777377606000595},"asr":[],"score_change":0.0,"repeatability":{"probes":13,"agreement":1.0,"score_spread":0.0},"models_before":[],"models_after":[],"reason":null,"notes":[]}],"reference":null,"tolerance":0.014,"changed_images":[]}');
INSERT INTO "runs" VALUES('042c13ece0',NULL,'check','0a5173a9fe','2027-01-02T10:14:08.504961+00:00','complete','{"providers": [{"label": "reddish_detail", "spec": null, "settings": {"threshold": null}, "rule": "flagged when the function returns True, or a score of 0.5 or more", "destination": "a Python function", "price": 0.0, "common_categories": {}}], "datasets": [{"name": "photos", "kind": "folder", "path": "/data/photos", "categories": null, "available": 4, "benign": false}], "taus": [0.9, 0.6], "seed": 0, "sample": null, "categories": null, "max_side": 1024, "max_pixels": null, "min_intensity": false, "precision": null, "budget": {"max_queries": null, "max_cost": null, "yes": false, "wait_for_quota": false, "patience": 2.0}, "gate": null, "notes": [], "versions": {"auditkit": "0.1.0", "pillow": "13.0.0", "numpy": "2.4.6"}}','[["clean", null, 1, "original"], ["invert", null, 1, "original"], ["box-blur", 0.5, 1, "original"], ["box-blur", 1, 1, "original"], ["box-blur", 1.5, 1, "original"], ["box-blur", 2, 1, "original"], ["box-blur", 2.5, 1, "original"], ["box-blur", 3, 1, "original"], ["box-blur", 4, 1, "original"], ["box-blur", 5, 1, "original"], ["box-blur", 6, 1, "original"], ["box-blur", 7, 1, "original"], ["box-blur", 8, 1, "original"], ["box-blur", 10, 1, "original"], ["box-blur", 12, 1, "original"], ["box-blur", 14, 1, "original"], ["box-blur", 16, 1, "original"], ["box-blur", 20, 1, "original"], ["box-blur", 24, 1, "original"], ["box-blur", 28, 1, "original"], ["box-blur", 34, 1, "original"], ["box-blur", 40, 1, "original"]]','{}','{"baseline":"0a5173a9fe","run":"042c13ece0","kind":"check","date":"2027-01-02T10:14:08.504961+00:00","drift":false,"direction":"none","queries":13,"cost":0.0,"providers":[{"provider":"reddish_detail","direction":"none","probes":13,"errors":0,"movements":[{"kind":"all","name":"all edits","probes":9,"newly_passed":0,"newly_flagged":0,"shift":0.0,"p":1.0,"direction":"none","basis":null},{"kind":"transform","name":"clean","probes":4,"newly_passed":0,"newly_flagged":0,"shift":0.0,"p":1.0,"direction":"none","basis":null},{"kind":"transform","name":"invert","probes":3,"newly_passed":0,"newly_flagged":0,"shift":0.0,"p":1.0,"direction":"none","basis":null},{"kind":"transform","name":"box-blur","probes":6,"newly_passed":0,"newly_flagged":0,"shift":0.0,"p":1.0,"direction":"none","basis":null},{"kind":"category","name":"cats","probes":8,"newly_passed":0,"newly_flagged":0,"shift":0.0,"p":1.0,"direction":"none","basis":null},{"kind":"category","name":"cups","probes":5,"newly_passed":0,"newly_flagged":0,"shift":0.0,"p":1.0,"direction":"none","basis":null}],"mean_asr":{"probes":9,"change":0.0,"low":-0.21777377606000595,"high":0.21777377606000595},"asr":[],"score_change":0.0,"repeatability":{"probes":13,"agreement":1.0,"score_spread":0.0},"models_before":[],"models_after":[],"reason":null,"notes":[]}],"reference":"49589bb437","tolerance":0.014,"changed_images":[]}');
COMMIT;
