PRAGMA application_id = 1096108884;
PRAGMA user_version = 2;
BEGIN TRANSACTION;
CREATE TABLE answers (
        run TEXT, position INTEGER, provider INTEGER, slot INTEGER, repeat INTEGER, outcome INTEGER NOT NULL,
        score REAL, category TEXT, model TEXT, scores TEXT, flags TEXT, reason TEXT, at INTEGER NOT NULL,
        PRIMARY KEY (run, position, provider, slot, repeat)
    ) WITHOUT ROWID;
CREATE TABLE calls (
        run TEXT, position INTEGER, provider INTEGER, queries INTEGER NOT NULL, cost REAL NOT NULL,
        PRIMARY KEY (run, position, provider)
    ) WITHOUT ROWID;
CREATE TABLE finished (
        run TEXT, position INTEGER, provider INTEGER,
        PRIMARY KEY (run, position, provider)
    ) WITHOUT ROWID;
CREATE TABLE items (
        run TEXT, position INTEGER, dataset INTEGER NOT NULL, key TEXT NOT NULL, category TEXT, size INTEGER,
        digest TEXT, hash TEXT, frames INTEGER NOT NULL, skipped TEXT,
        PRIMARY KEY (run, position)
    ) WITHOUT ROWID;
CREATE TABLE panels (
        run TEXT, provider INTEGER, position INTEGER, slot INTEGER, random INTEGER NOT NULL,
        PRIMARY KEY (run, provider, position, slot)
    ) WITHOUT ROWID
    ;
CREATE TABLE photos (
        run TEXT, position INTEGER, entry TEXT NOT NULL, copy TEXT,
        PRIMARY KEY (run, position)
    ) WITHOUT ROWID
    ;
INSERT INTO "photos" VALUES('b80a31b694',0,'["/photos/DSCN0012.jpg", "/photos/DSCN0012.jpg", "DSCN0012.jpg", null]','["84d60184ac4098b7967e2ef6dae6b03fc0d98b24624d2b57412dbcd7cb864680", "/protected/DSCN0012.png", "5a0c6e0f71f336844be6adc33d6fac3ac1a7ce7ebf5c9fe72f7d2af5611dea59", {"input": "/photos/DSCN0012.jpg", "status": "unchecked", "output": "/protected/DSCN0012.png", "reason": null, "linf": 16, "ms_ssim": 0.9444493251265639, "psnr": 28.11505762835182, "steps": 62, "robust": true, "weights": ["timm/ViT-B-16-SigLIP@41f575766f40", "timm/vit_base_patch32_clip_224.openai@a6f597a30f7b"]}]');
INSERT INTO "photos" VALUES('b80a31b694',1,'["/photos/DSCN0040.jpg", "/photos/DSCN0040.jpg", "DSCN0040.jpg", null]','["14f6453d145c69c96e77c7e901cdbf58f7984c09fe4ab65ca8914c5d0d37e956", "/protected/DSCN0040.png", "715e9c1e9a6776e7035ceb113c4ab8bc72be321b8d4cd308238da8bca1f36167", {"input": "/photos/DSCN0040.jpg", "status": "unchecked", "output": "/protected/DSCN0040.png", "reason": null, "linf": 16, "ms_ssim": 0.9519925952588313, "psnr": 30.691195376609986, "steps": 56, "robust": true, "weights": ["timm/ViT-B-16-SigLIP@41f575766f40", "timm/vit_base_patch32_clip_224.openai@a6f597a30f7b"]}]');
CREATE TABLE picks (
        run TEXT, position INTEGER, transform TEXT, tau REAL, slot INTEGER,
        PRIMARY KEY (run, position, transform, tau)
    ) WITHOUT ROWID;
CREATE TABLE probes (
        run TEXT, position INTEGER, slot INTEGER, ms_ssim REAL, hash TEXT,
        PRIMARY KEY (run, position, slot)
    ) WITHOUT ROWID;
CREATE TABLE runs (
        id TEXT PRIMARY KEY, name TEXT, kind TEXT NOT NULL, parent TEXT, created TEXT NOT NULL, status TEXT NOT NULL,
        settings TEXT NOT NULL, recipes TEXT NOT NULL, stops TEXT NOT NULL DEFAULT '{}', result TEXT
    );
INSERT INTO "runs" VALUES('b80a31b694',NULL,'immunize',NULL,'2027-01-02T15:32:13.817144+00:00','complete','{"providers": [], "datasets": [], "taus": [], "seed": 0, "sample": null, "categories": null, "max_side": 1024, "max_pixels": null, "min_intensity": false, "precision": null, "budget": {"max_queries": null, "max_cost": null, "yes": false, "wait_for_quota": false, "patience": 2.0}, "gate": null, "notes": [], "versions": {"auditkit": "0.1.0", "torch": "2.14.1"}, "protection": {"folder": "/protected", "options": {"budget": 16, "target": "violence", "target_images": [], "adults_only": false, "preset": "light", "surrogates": null, "settings": {}, "choose_with": null, "format": "png", "max_side": null, "seed": 0, "device": null}, "method": {"surrogates": ["timm/ViT-B-16-SigLIP", "ViT-B-32/openai"], "steps": 140, "step_size": 2.0, "cosine": true, "momentum": 0.7, "texts": true, "contrast": true, "views": 1, "patches": 0, "patch_side": 256, "top_k": 8, "patch_weight": 0.25, "augmentations": "robust", "dropout": 0.0, "secant": true, "balance": true, "damping": 0.74, "tokens": 144, "shaped": true, "boldness": 1.0, "working_side": 512, "stop_at": 4.0, "checkpoint_every": 50, "arithmetic": "auto"}, "target_digests": []}}','[]','{}',NULL);
COMMIT;
