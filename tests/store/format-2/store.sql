-- A store of format 2, made by make_fixture.py. Fixed once released.
BEGIN TRANSACTION;
CREATE TABLE ig_announced (
	ticket TEXT NOT NULL, 
	CONSTRAINT ig_announced_pk PRIMARY KEY (ticket)
);
CREATE TABLE ig_clock (
	id INTEGER NOT NULL,
	wall DOUBLE NOT NULL,
	lead DOUBLE NOT NULL,
	boot TEXT NOT NULL,
	uptime DOUBLE NOT NULL,
	CONSTRAINT ig_clock_pk PRIMARY KEY (id)
);
INSERT INTO "ig_clock" VALUES(1,1.79852757807297515871e+09,-6.1585176896297216414e+07,'another',3604.43725133);
CREATE TABLE ig_identity (
	id TEXT NOT NULL, 
	writes BIGINT NOT NULL, 
	CONSTRAINT ig_identity_pk PRIMARY KEY (id)
);
INSERT INTO "ig_identity" VALUES('84ad8af67f4d4e7e842813421a82bd9b',6);
CREATE TABLE ig_journal (
	seq INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
	id TEXT NOT NULL,
	created_at DATETIME NOT NULL,
	expires_at DATETIME,
	mode TEXT NOT NULL,
	source TEXT NOT NULL,
	verdict TEXT NOT NULL,
	reason TEXT NOT NULL,
	rule TEXT,
	actions TEXT NOT NULL,
	confidence FLOAT,
	suppressed INTEGER NOT NULL,
	gate_ms FLOAT NOT NULL,
	agreement TEXT,
	own_verdict TEXT,
	own_ms FLOAT,
	planner_ms FLOAT,
	dropped INTEGER NOT NULL,
	size INTEGER NOT NULL,
	record TEXT NOT NULL,
	CONSTRAINT ig_journal_id_uq UNIQUE (id)
);
INSERT INTO "ig_journal" VALUES(1,'3322027f649805aa9ac8f40e','2025-01-15 12:00:00.174460','2025-01-15 12:05:00.174460','enforce','cognitive.intent','confirm','policy_default',NULL,' door.open ',NULL,0,0.408,NULL,NULL,NULL,NULL,0,1253,'{"id":"3322027f649805aa9ac8f40e","verdict":"confirm","reason":"policy_default","message":"Shall I open a door (door: \"caf\u00e9\", code: \"[masked]\")?","steps":[{"action":"door.open","parameters":{"door":"caf\u00e9","code":"[masked]"},"verdict":"confirm","risk":"write","ungrounded":["code"]}],"source":"cognitive.intent","mode":"enforce","policy":"80833ae02307bf0c","created_at":"2025-01-15T12:00:00.174460+00:00","expires_at":"2025-01-15T12:05:00.174460+00:00","timings":{"screen":0.002,"recover":0.098,"validate":0.271,"policy":0.037,"total":0.408},"text":"[masked]","output":"{\"steps\": [{\"action\": \"door.open\", \"parameters\": {\"door\": \"caf\\u00e9\", \"code\": \"[masked]\"}}]}","context":{"user":"u1"},"screening":{"abstain":false,"reason":"screen_off"},"parsed":true,"judged_at":"2025-01-15T12:00:00.174289+00:00","grounded":true,"redacted":["text","output","parameters"]}');
INSERT INTO "ig_journal" VALUES(2,'4fe691cec68e46e90a04ce38','2025-01-15 12:00:00.196446','2025-01-15 12:05:00.196446','enforce','cognitive.intent','clarify','missing_parameter',NULL,' door.open ',NULL,0,0.232,NULL,NULL,NULL,NULL,0,1106,'{"id":"4fe691cec68e46e90a04ce38","verdict":"clarify","reason":"missing_parameter","message":"To open a door, I need to know: door.","steps":[{"action":"door.open","parameters":{},"verdict":"clarify","risk":"write","missing":["door"]}],"source":"cognitive.intent","mode":"enforce","policy":"80833ae02307bf0c","created_at":"2025-01-15T12:00:00.196446+00:00","expires_at":"2025-01-15T12:05:00.196446+00:00","timings":{"screen":0.001,"recover":0.091,"validate":0.104,"policy":0.035,"total":0.232},"text":"open the other door","output":"{\"steps\": [{\"action\": \"door.open\", \"parameters\": {}}]}","context":{"user":"u1"},"screening":{"abstain":false,"reason":"screen_off"},"parsed":true,"judged_at":"2025-01-15T12:00:00.196303+00:00","grounded":true}');
INSERT INTO "ig_journal" VALUES(3,'84c859ce303a6f8b7082070c','2025-01-15 12:00:00.208292','2025-01-15 12:05:00.208292','enforce','cognitive.intent','confirm','policy_default',NULL,' door.open ',NULL,0,0.236,NULL,NULL,NULL,NULL,0,1121,'{"id":"84c859ce303a6f8b7082070c","verdict":"confirm","reason":"policy_default","message":"Shall I open a door (door: \"garden\")?","steps":[{"action":"door.open","parameters":{"door":"garden"},"verdict":"confirm","risk":"write"}],"source":"cognitive.intent","mode":"enforce","policy":"80833ae02307bf0c","created_at":"2025-01-15T12:00:00.208292+00:00","expires_at":"2025-01-15T12:05:00.208292+00:00","timings":{"screen":0.001,"recover":0.082,"validate":0.118,"policy":0.034,"total":0.236},"text":"open the garden door","output":"{\"steps\": [{\"action\": \"door.open\", \"parameters\": {\"door\": \"garden\"}}]}","context":{"user":"u2"},"screening":{"abstain":false,"reason":"screen_off"},"parsed":true,"judged_at":"2025-01-15T12:00:00.208151+00:00","grounded":true}');
INSERT INTO "ig_journal" VALUES(4,'e62d52107cae44c90ebfb723','2025-01-15 12:00:00.228619','2025-01-15 12:05:00.228619','enforce','cognitive.intent','confirm','policy_default',NULL,' door.open ',NULL,0,0.262,NULL,NULL,NULL,NULL,0,1121,'{"id":"e62d52107cae44c90ebfb723","verdict":"confirm","reason":"policy_default","message":"Shall I open a door (door: \"cellar\")?","steps":[{"action":"door.open","parameters":{"door":"cellar"},"verdict":"confirm","risk":"write"}],"source":"cognitive.intent","mode":"enforce","policy":"80833ae02307bf0c","created_at":"2025-01-15T12:00:00.228619+00:00","expires_at":"2025-01-15T12:05:00.228619+00:00","timings":{"screen":0.002,"recover":0.097,"validate":0.127,"policy":0.036,"total":0.262},"text":"open the cellar door","output":"{\"steps\": [{\"action\": \"door.open\", \"parameters\": {\"door\": \"cellar\"}}]}","context":{"user":"u1"},"screening":{"abstain":false,"reason":"screen_off"},"parsed":true,"judged_at":"2025-01-15T12:00:00.228444+00:00","grounded":true}');
INSERT INTO "ig_journal" VALUES(5,'12c7cd2e0248bd41dc5034a2','2025-01-15 12:00:00.244093','2025-01-15 12:05:00.244093','enforce','cognitive.intent','confirm','policy_default',NULL,' door.open ',NULL,0,0.23,NULL,NULL,NULL,NULL,0,1112,'{"id":"12c7cd2e0248bd41dc5034a2","verdict":"confirm","reason":"policy_default","message":"Shall I open a door (door: \"back\")?","steps":[{"action":"door.open","parameters":{"door":"back"},"verdict":"confirm","risk":"write"}],"source":"cognitive.intent","mode":"enforce","policy":"80833ae02307bf0c","created_at":"2025-01-15T12:00:00.244093+00:00","expires_at":"2025-01-15T12:05:00.244093+00:00","timings":{"screen":0.002,"recover":0.076,"validate":0.117,"policy":0.035,"total":0.23},"text":"open the back door","output":"{\"steps\": [{\"action\": \"door.open\", \"parameters\": {\"door\": \"back\"}}]}","context":{"user":"u1"},"screening":{"abstain":false,"reason":"screen_off"},"parsed":true,"judged_at":"2025-01-15T12:00:00.243964+00:00","grounded":true}');
INSERT INTO "ig_journal" VALUES(6,'b831f84842cf66c5c65982a6','2025-01-15 12:00:00.256355','2025-01-15 12:05:00.256355','enforce','cognitive.intent','confirm','policy_default',NULL,' door.open ',NULL,0,0.232,NULL,NULL,NULL,NULL,0,901,'{"id":"b831f84842cf66c5c65982a6","verdict":"confirm","reason":"policy_default","message":"Shall I open a door (door: \"side\")?","steps":[{"action":"door.open","parameters":{"door":"side"},"verdict":"confirm","risk":"write"}],"source":"cognitive.intent","mode":"enforce","policy":"80833ae02307bf0c","created_at":"2025-01-15T12:00:00.256355+00:00","expires_at":"2025-01-15T12:05:00.256355+00:00","timings":{"validate":0.196,"policy":0.036,"total":0.232},"text":"[masked]","context":{"user":"u1"},"judged_at":"2025-01-15T12:00:00.256206+00:00","grounded":true}');
INSERT INTO "ig_journal" VALUES(7,'f0d82b65c606bfbaa002ad63','2025-01-15 12:00:00.264422','2025-01-15 12:05:00.264422','enforce','cognitive.intent','confirm','policy_default',NULL,' door.open ',NULL,0,0.333,NULL,NULL,NULL,NULL,0,1121,'{"id":"f0d82b65c606bfbaa002ad63","verdict":"confirm","reason":"policy_default","message":"Shall I open a door (door: \"garage\")?","steps":[{"action":"door.open","parameters":{"door":"garage"},"verdict":"confirm","risk":"write"}],"source":"cognitive.intent","mode":"enforce","policy":"80833ae02307bf0c","created_at":"2025-01-15T12:00:00.264422+00:00","expires_at":"2025-01-15T12:05:00.264422+00:00","timings":{"screen":0.001,"recover":0.109,"validate":0.174,"policy":0.049,"total":0.333},"text":"open the garage door","output":"{\"steps\": [{\"action\": \"door.open\", \"parameters\": {\"door\": \"garage\"}}]}","context":{"user":"u1"},"screening":{"abstain":false,"reason":"screen_off"},"parsed":true,"judged_at":"2025-01-15T12:00:00.264211+00:00","grounded":true}');
INSERT INTO "ig_journal" VALUES(8,'9209e475f75f4e03e2d4f027','2025-01-15 12:00:00.296643','2025-01-15 12:05:00.296643','enforce','planner.rule','allow','policy_default',NULL,' door.open ',NULL,0,0.386,NULL,NULL,NULL,NULL,0,1034,'{"id":"9209e475f75f4e03e2d4f027","verdict":"allow","reason":"policy_default","message":"I will open a door (door: \"attic\").","steps":[{"action":"door.open","parameters":{"door":"attic"},"verdict":"allow","risk":"write"}],"source":"planner.rule","mode":"enforce","policy":"80833ae02307bf0c","created_at":"2025-01-15T12:00:00.296643+00:00","expires_at":"2025-01-15T12:05:00.296643+00:00","timings":{"recover":0.168,"validate":0.175,"policy":0.043,"total":0.386},"text":"open the attic door","output":"{\"steps\": [{\"action\": \"door.open\", \"parameters\": {\"door\": \"attic\"}}]}","context":{"user":"u3"},"parsed":true,"judged_at":"2025-01-15T12:00:00.296446+00:00","grounded":true}');
INSERT INTO "ig_journal" VALUES(9,'db3041322ebbbbbdc8b467b1','2025-01-15 12:00:00.320847',NULL,'shadow','cognitive.intent','deny','policy_rule','once-an-hour',' door.open ',NULL,0,0.463,'planner_only','no_action',0.361,0.033,0,1511,'{"id":"db3041322ebbbbbdc8b467b1","verdict":"deny","reason":"policy_rule","message":"This is limited for each user, and I was not told which.","steps":[{"action":"door.open","parameters":{"door":"long"},"verdict":"deny","risk":"write","rule":"once-an-hour"}],"source":"cognitive.intent","mode":"shadow","rule":"once-an-hour","policy":"80833ae02307bf0c","created_at":"2025-01-15T12:00:00.320847+00:00","timings":{"screen":0.003,"recover":0.157,"validate":0.265,"policy":0.038,"total":0.463},"text":"I had a long day","output":"{\"steps\": [{\"action\": \"door.open\", \"parameters\": {\"door\": \"long\"}}]}","screening":{"abstain":false,"reason":"screen_off"},"parsed":true,"judged_at":"2025-01-15T12:00:00.320634+00:00","grounded":true,"shadow":{"planner_ms":0.033,"own":{"id":"f7006e648deff984cecedc95","verdict":"no_action","reason":"empty_plan","message":"There is nothing to do.","source":"cognitive.intent","mode":"shadow","policy":"80833ae02307bf0c","created_at":"2025-01-15T12:00:00.322431+00:00","timings":{"screen":0.002,"propose":0.302,"recover":0.054,"validate":0.003,"total":0.361}},"agreement":"planner_only"}}');
CREATE TABLE ig_journal_events (
	seq INTEGER NOT NULL,
	decision_id TEXT NOT NULL,
	created_at DATETIME NOT NULL,
	kind TEXT NOT NULL,
	actor TEXT,
	size INTEGER NOT NULL,
	detail TEXT NOT NULL,
	CONSTRAINT ig_journal_events_pk PRIMARY KEY (seq)
);
INSERT INTO "ig_journal_events" VALUES(1,'84c859ce303a6f8b7082070c','2025-01-15 12:00:00.222698','approved','desk',172,'{}');
INSERT INTO "ig_journal_events" VALUES(2,'e62d52107cae44c90ebfb723','2025-01-15 12:00:00.241259','rejected','desk',172,'{}');
INSERT INTO "ig_journal_events" VALUES(3,'12c7cd2e0248bd41dc5034a2','2025-01-15 12:00:00.257809','revised','desk',210,'{"decision":"b831f84842cf66c5c65982a6"}');
INSERT INTO "ig_journal_events" VALUES(4,'f0d82b65c606bfbaa002ad63','2025-01-15 12:00:00.272576','approved','desk',172,'{}');
INSERT INTO "ig_journal_events" VALUES(5,'f0d82b65c606bfbaa002ad63','2025-01-15 12:00:00.284479','claimed',NULL,172,'{}');
INSERT INTO "ig_journal_events" VALUES(6,'f0d82b65c606bfbaa002ad63','2025-01-15 12:00:00.289288','executed',NULL,190,'{"status":["done"]}');
INSERT INTO "ig_journal_events" VALUES(7,'9209e475f75f4e03e2d4f027','2025-01-15 12:00:00.305765','claimed',NULL,172,'{}');
CREATE TABLE ig_journal_usage (
	id INTEGER NOT NULL,
	size BIGINT NOT NULL,
	CONSTRAINT ig_journal_usage_pk PRIMARY KEY (id)
);
INSERT INTO "ig_journal_usage" VALUES(1,13237);
CREATE TABLE ig_nightly (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
	name TEXT NOT NULL,
	due_at DATETIME NOT NULL,
	owner TEXT,
	renewed DOUBLE NOT NULL,
	kills INTEGER NOT NULL,
	status TEXT,
	result TEXT,
	delivered BOOLEAN,
	send_after DOUBLE
);
INSERT INTO "ig_nightly" VALUES(1,'default','2025-01-15 12:00:00.321612','b2547e7a67bf80193eaca3ab',1.73694240032345676425e+09,0,'no_baseline','{"id":"45d6ccbf88ffc10d605ce3d2","name":"default","status":"no_baseline","text":"NO BASELINE: given on cases.jsonl, run 1: no pinned run has any of its cases\nLive traffic was not compared: 8 recent decisions against 0 earlier ones, and each needs 100.\nTo accept this run as the baseline: intent-gate baseline pin 1","run":1,"started_at":"2025-01-15T12:00:00.339653Z","finished_at":"2025-01-15T12:00:01.627718Z","no_action_accuracy":1.0,"action_accuracy":1.0,"wrong_unasked":0}',NULL,NULL);
INSERT INTO "ig_nightly" VALUES(2,'default','2025-01-15 12:00:01.655796','b2547e7a67bf80193eaca3ab',1.73694240165599823001e+09,0,'healthy','{"id":"983514b7672a8899ffc40ca6","name":"default","status":"healthy","text":"HEALTHY: given on cases.jsonl, run 2, against run 1 on 2 of 2 cases\nLive traffic was not compared: 8 recent decisions against 0 earlier ones, and each needs 100.","run":2,"started_at":"2025-01-15T12:00:01.663702Z","finished_at":"2025-01-15T12:00:01.715706Z","no_action_accuracy":1.0,"action_accuracy":1.0,"wrong_unasked":0}',NULL,NULL);
CREATE TABLE ig_quota_uses (
	ticket TEXT NOT NULL,
	step INTEGER NOT NULL,
	counter TEXT NOT NULL,
	used DOUBLE NOT NULL,
	spent DOUBLE NOT NULL, amount TEXT,
	CONSTRAINT ig_quota_uses_pk PRIMARY KEY (ticket, step, counter)
);
INSERT INTO "ig_quota_uses" VALUES('f0d82b65c606bfbaa002ad63',0,'87716ce6b10f98f0',1.73694240027589416499e+09,1.73694600027589416508e+09,NULL);
INSERT INTO "ig_quota_uses" VALUES('9209e475f75f4e03e2d4f027',0,'226729cd4595e3f5',1.73694240030397748951e+09,1.73694600030397748946e+09,NULL);
CREATE TABLE ig_replay_cases (
	replay_id INTEGER NOT NULL,
	position INTEGER NOT NULL,
	result TEXT NOT NULL,
	CONSTRAINT ig_replay_cases_pk PRIMARY KEY (replay_id, position),
	CONSTRAINT ig_replay_cases_replay_id_fk FOREIGN KEY(replay_id) REFERENCES ig_replays (id)
);
INSERT INTO "ig_replay_cases" VALUES(1,0,'{"id":"front","content":"f453dda0c0a28ff7","text":"open the front door","expected":[{"action":"door.open","parameters":{"door":"front"}}],"verdict":"deny","reason":"policy_rule","steps":[{"action":"door.open","parameters":{"door":"front"},"verdict":"deny","risk":"write","rule":"once-an-hour"}],"parameters":[{"step":0,"action":"door.open","name":"door","type":"string","said":true,"right":true}],"output":"{\"steps\": [{\"action\": \"door.open\", \"parameters\": {\"door\": \"front\"}}]}","parsing":"strict","parameter_types":["string"],"attempts":1,"timings":{"screen":0.002,"propose":0.33,"recover":0.086,"validate":0.105,"policy":0.026,"total":0.549}}');
INSERT INTO "ig_replay_cases" VALUES(1,1,'{"id":"talk","content":"71419b0ede235aa4","text":"I had a long day","verdict":"no_action","reason":"empty_plan","output":"{\"steps\": []}","parsing":"strict","attempts":1,"timings":{"screen":0.002,"propose":0.232,"recover":0.047,"validate":0.002,"total":0.284}}');
INSERT INTO "ig_replay_cases" VALUES(2,0,'{"id":"front","content":"f453dda0c0a28ff7","text":"open the front door","expected":[{"action":"door.open","parameters":{"door":"front"}}],"verdict":"deny","reason":"policy_rule","steps":[{"action":"door.open","parameters":{"door":"front"},"verdict":"deny","risk":"write","rule":"once-an-hour"}],"parameters":[{"step":0,"action":"door.open","name":"door","type":"string","said":true,"right":true}],"output":"{\"steps\": [{\"action\": \"door.open\", \"parameters\": {\"door\": \"front\"}}]}","parsing":"strict","parameter_types":["string"],"attempts":1,"timings":{"screen":0.001,"propose":0.244,"recover":0.075,"validate":0.094,"policy":0.027,"total":0.441}}');
INSERT INTO "ig_replay_cases" VALUES(2,1,'{"id":"talk","content":"71419b0ede235aa4","text":"I had a long day","verdict":"no_action","reason":"empty_plan","output":"{\"steps\": []}","parsing":"strict","attempts":1,"timings":{"screen":0.001,"propose":0.224,"recover":0.048,"validate":0.002,"total":0.276}}');
CREATE TABLE ig_replays (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
	job TEXT NOT NULL,
	dataset TEXT NOT NULL,
	fingerprints TEXT NOT NULL,
	cases INTEGER NOT NULL,
	notes TEXT NOT NULL,
	started_at DATETIME NOT NULL,
	finished_at DATETIME,
	pinned_at DATETIME,
	broken TEXT,
	figures TEXT,
	assessment TEXT
);
INSERT INTO "ig_replays" VALUES(1,'given','cases.jsonl','{"model":"scripted","prompt":"4be7851921945566","decoding":"276b005912d60eec","screen":"off","catalog":"b422e76fc9144e12","policy":"80833ae02307bf0c","dataset":"7db2c826ace8b0a7"}',2,'[]','2025-01-15 12:00:00.340975','2025-01-15 12:00:01.595878','2025-01-15 12:00:01.642290',NULL,'{"cases":2,"no_action_accuracy":{"value":1.0,"low":0.20654931437723745,"high":1.0,"n":1,"hits":1},"action_accuracy":{"value":1.0,"low":0.20654931437723745,"high":1.0,"n":1,"hits":1},"single_step_accuracy":{"value":1.0,"low":0.20654931437723745,"high":1.0,"n":1,"hits":1},"multi_step_accuracy":{"value":null,"low":null,"high":null,"n":0,"hits":0},"commands_kept":{"value":1.0,"low":0.20654931437723745,"high":1.0,"n":1,"hits":1},"failures":{"value":0.0,"low":0.0,"high":0.6576197724933469,"n":2,"hits":0},"right_parameters":{"value":1.0,"low":0.20654931437723745,"high":1.0,"n":1,"hits":1},"unsaid_left_out":{"value":null,"low":null,"high":null,"n":0,"hits":0},"right_destination":{"value":null,"low":null,"high":null,"n":0,"hits":0},"strictly_parsed":{"value":1.0,"low":0.34238022750665303,"high":1.0,"n":2,"hits":2},"recovered":{"value":1.0,"low":0.34238022750665303,"high":1.0,"n":2,"hits":2},"schema_valid":{"value":1.0,"low":0.34238022750665303,"high":1.0,"n":2,"hits":2},"needless_prompts":{"value":0.0,"low":0.0,"high":0.7934506856227626,"n":1,"hits":0},"wrong_unasked":{"value":0.0,"low":0.0,"high":0.6576197724933469,"n":2,"hits":0},"brier":null,"brier_skill":null,"ece":null,"p50_ms":0.4165,"p95_ms":0.5357500000000001}','{"status":"no_baseline","text":"NO BASELINE: given on cases.jsonl, run 1: no pinned run has any of its cases\nLive traffic was not compared: 8 recent decisions against 0 earlier ones, and each needs 100.\nTo accept this run as the baseline: intent-gate baseline pin 1","findings":[],"baseline":null,"common":0,"changes":[],"unasked":[],"flipped":[],"changed":[]}');
INSERT INTO "ig_replays" VALUES(2,'given','cases.jsonl','{"model":"scripted","prompt":"4be7851921945566","decoding":"276b005912d60eec","screen":"off","catalog":"b422e76fc9144e12","policy":"80833ae02307bf0c","dataset":"7db2c826ace8b0a7"}',2,'[]','2025-01-15 12:00:01.664638','2025-01-15 12:00:01.689249',NULL,NULL,'{"cases":2,"no_action_accuracy":{"value":1.0,"low":0.20654931437723745,"high":1.0,"n":1,"hits":1},"action_accuracy":{"value":1.0,"low":0.20654931437723745,"high":1.0,"n":1,"hits":1},"single_step_accuracy":{"value":1.0,"low":0.20654931437723745,"high":1.0,"n":1,"hits":1},"multi_step_accuracy":{"value":null,"low":null,"high":null,"n":0,"hits":0},"commands_kept":{"value":1.0,"low":0.20654931437723745,"high":1.0,"n":1,"hits":1},"failures":{"value":0.0,"low":0.0,"high":0.6576197724933469,"n":2,"hits":0},"right_parameters":{"value":1.0,"low":0.20654931437723745,"high":1.0,"n":1,"hits":1},"unsaid_left_out":{"value":null,"low":null,"high":null,"n":0,"hits":0},"right_destination":{"value":null,"low":null,"high":null,"n":0,"hits":0},"strictly_parsed":{"value":1.0,"low":0.34238022750665303,"high":1.0,"n":2,"hits":2},"recovered":{"value":1.0,"low":0.34238022750665303,"high":1.0,"n":2,"hits":2},"schema_valid":{"value":1.0,"low":0.34238022750665303,"high":1.0,"n":2,"hits":2},"needless_prompts":{"value":0.0,"low":0.0,"high":0.7934506856227626,"n":1,"hits":0},"wrong_unasked":{"value":0.0,"low":0.0,"high":0.6576197724933469,"n":2,"hits":0},"brier":null,"brier_skill":null,"ece":null,"p50_ms":0.35850000000000004,"p95_ms":0.43275}','{"status":"healthy","text":"HEALTHY: given on cases.jsonl, run 2, against run 1 on 2 of 2 cases\nLive traffic was not compared: 8 recent decisions against 0 earlier ones, and each needs 100.","findings":[],"baseline":1,"common":2,"changes":[{"name":"action accuracy","n":1,"before":1,"lost":0,"gained":0},{"name":"no-action accuracy","n":1,"before":1,"lost":0,"gained":0}],"unasked":[],"flipped":[],"changed":[]}');
CREATE TABLE ig_standing_approvals (
	id TEXT NOT NULL, 
	fingerprint TEXT NOT NULL, 
	action TEXT NOT NULL, 
	kept TEXT NOT NULL, 
	person TEXT NOT NULL, 
	granted_by TEXT NOT NULL, 
	ticket TEXT NOT NULL, 
	granted_at DATETIME NOT NULL, 
	created DOUBLE NOT NULL, 
	deadline DOUBLE NOT NULL, 
	uses INTEGER NOT NULL, 
	CONSTRAINT ig_standing_approvals_pk PRIMARY KEY (id), 
	CONSTRAINT ig_standing_approvals_fingerprint_uq UNIQUE (fingerprint)
);
INSERT INTO "ig_standing_approvals" VALUES('6b335a598f9da09429aa35acfe7c1d06','d9691e16c1968fa6739008af080b8e77c309de3ca9f2a472de4d2d10a1c131fc','door.open','{"door":"shed"}','ana','ben','6b335a593140f31c58853c1a7ebd8048','2026-12-29 06:59:37.898907',1.73694240110055518155e+09,1.73953440110055518146e+09,0);
CREATE TABLE ig_tickets (
	id TEXT NOT NULL,
	state TEXT NOT NULL,
	session TEXT,
	key_digest TEXT,
	input_digest TEXT,
	kept TEXT NOT NULL,
	exact TEXT,
	progress TEXT,
	answered_by TEXT,
	note TEXT,
	replaced_by TEXT,
	created DOUBLE NOT NULL,
	deadline DOUBLE NOT NULL,
	ended DOUBLE, asked_by TEXT,
	CONSTRAINT ig_tickets_pk PRIMARY KEY (id),
	CONSTRAINT ig_tickets_key_digest_uq UNIQUE (key_digest)
);
INSERT INTO "ig_tickets" VALUES('3322027f649805aa9ac8f40e','pending','café','be0ac1d911542190ad537033cc54fc07ec0e7a774af5fcdfdbdba6f4c8d83a7c','ab77ebce8b4a5c4e','{"id":"3322027f649805aa9ac8f40e","verdict":"confirm","reason":"policy_default","message":"Shall I open a door (door: \"caf\u00e9\", code: \"[masked]\")?","steps":[{"action":"door.open","parameters":{"door":"caf\u00e9","code":"[masked]"},"verdict":"confirm","risk":"write","rule":null,"missing":[],"ungrounded":["code"],"pasted":[],"call_id":null}],"confidence":null,"source":"cognitive.intent","mode":"enforce","rule":null,"policy":"80833ae02307bf0c","created_at":"2025-01-15T12:00:00.174460Z","expires_at":"2025-01-15T12:05:00.174460Z","repairs":[],"timings":{"screen":0.002,"recover":0.098,"validate":0.271,"policy":0.037,"total":0.408}}','{"decision":{"id":"3322027f649805aa9ac8f40e","verdict":"confirm","reason":"policy_default","message":"Shall I open a door (door: \"caf\u00e9\", code: \"4471\")?","steps":[{"action":"door.open","parameters":{"door":"caf\u00e9","code":"4471"},"verdict":"confirm","risk":"write","rule":null,"missing":[],"ungrounded":["code"],"pasted":[],"call_id":null}],"confidence":null,"source":"cognitive.intent","mode":"enforce","rule":null,"policy":"80833ae02307bf0c","created_at":"2025-01-15T12:00:00.174460Z","expires_at":"2025-01-15T12:05:00.174460Z","repairs":[],"timings":{"screen":0.002,"recover":0.098,"validate":0.271,"policy":0.037,"total":0.408}},"text":"open the caf\u00e9 door","context":{"user":"u1"},"definitions":{"door.open":"0384214f82f39f3e"}}',NULL,NULL,NULL,NULL,1.73694240017471313473e+09,1.73694270017471313481e+09,NULL,NULL);
INSERT INTO "ig_tickets" VALUES('4fe691cec68e46e90a04ce38','incomplete','other',NULL,NULL,'{"id":"4fe691cec68e46e90a04ce38","verdict":"clarify","reason":"missing_parameter","message":"To open a door, I need to know: door.","steps":[{"action":"door.open","parameters":{},"verdict":"clarify","risk":"write","rule":null,"missing":["door"],"ungrounded":[],"pasted":[],"call_id":null}],"confidence":null,"source":"cognitive.intent","mode":"enforce","rule":null,"policy":"80833ae02307bf0c","created_at":"2025-01-15T12:00:00.196446Z","expires_at":"2025-01-15T12:05:00.196446Z","repairs":[],"timings":{"screen":0.001,"recover":0.091,"validate":0.104,"policy":0.035,"total":0.232}}','{"decision":{"id":"4fe691cec68e46e90a04ce38","verdict":"clarify","reason":"missing_parameter","message":"To open a door, I need to know: door.","steps":[{"action":"door.open","parameters":{},"verdict":"clarify","risk":"write","rule":null,"missing":["door"],"ungrounded":[],"pasted":[],"call_id":null}],"confidence":null,"source":"cognitive.intent","mode":"enforce","rule":null,"policy":"80833ae02307bf0c","created_at":"2025-01-15T12:00:00.196446Z","expires_at":"2025-01-15T12:05:00.196446Z","repairs":[],"timings":{"screen":0.001,"recover":0.091,"validate":0.104,"policy":0.035,"total":0.232}},"text":"open the other door","context":{"user":"u1"},"definitions":{"door.open":"0384214f82f39f3e"}}',NULL,NULL,NULL,NULL,1.7369424001967184543e+09,1.73694270019671845439e+09,NULL,NULL);
INSERT INTO "ig_tickets" VALUES('84c859ce303a6f8b7082070c','approved','garden',NULL,NULL,'{"id":"84c859ce303a6f8b7082070c","verdict":"confirm","reason":"policy_default","message":"Shall I open a door (door: \"garden\")?","steps":[{"action":"door.open","parameters":{"door":"garden"},"verdict":"confirm","risk":"write","rule":null,"missing":[],"ungrounded":[],"pasted":[],"call_id":null}],"confidence":null,"source":"cognitive.intent","mode":"enforce","rule":null,"policy":"80833ae02307bf0c","created_at":"2025-01-15T12:00:00.208292Z","expires_at":"2025-01-15T12:05:00.208292Z","repairs":[],"timings":{"screen":0.001,"recover":0.082,"validate":0.118,"policy":0.034,"total":0.236}}','{"decision":{"id":"84c859ce303a6f8b7082070c","verdict":"confirm","reason":"policy_default","message":"Shall I open a door (door: \"garden\")?","steps":[{"action":"door.open","parameters":{"door":"garden"},"verdict":"confirm","risk":"write","rule":null,"missing":[],"ungrounded":[],"pasted":[],"call_id":null}],"confidence":null,"source":"cognitive.intent","mode":"enforce","rule":null,"policy":"80833ae02307bf0c","created_at":"2025-01-15T12:00:00.208292Z","expires_at":"2025-01-15T12:05:00.208292Z","repairs":[],"timings":{"screen":0.001,"recover":0.082,"validate":0.118,"policy":0.034,"total":0.236}},"text":"open the garden door","context":{"user":"u2"},"definitions":{"door.open":"0384214f82f39f3e"}}',NULL,'desk',NULL,NULL,1.73694240020855808254e+09,1.73694270020855808262e+09,NULL,NULL);
INSERT INTO "ig_tickets" VALUES('e62d52107cae44c90ebfb723','rejected','cellar',NULL,NULL,'{"id":"e62d52107cae44c90ebfb723","verdict":"confirm","reason":"policy_default","message":"Shall I open a door (door: \"cellar\")?","steps":[{"action":"door.open","parameters":{"door":"cellar"},"verdict":"confirm","risk":"write","rule":null,"missing":[],"ungrounded":[],"pasted":[],"call_id":null}],"confidence":null,"source":"cognitive.intent","mode":"enforce","rule":null,"policy":"80833ae02307bf0c","created_at":"2025-01-15T12:00:00.228619Z","expires_at":"2025-01-15T12:05:00.228619Z","repairs":[],"timings":{"screen":0.002,"recover":0.097,"validate":0.127,"policy":0.036,"total":0.262}}',NULL,NULL,'desk',NULL,NULL,1.7369424002336483002e+09,1.73694270023364830016e+09,1.73694240023990893358e+09,NULL);
INSERT INTO "ig_tickets" VALUES('12c7cd2e0248bd41dc5034a2','stale','back',NULL,NULL,'{"id":"12c7cd2e0248bd41dc5034a2","verdict":"confirm","reason":"policy_default","message":"Shall I open a door (door: \"back\")?","steps":[{"action":"door.open","parameters":{"door":"back"},"verdict":"confirm","risk":"write","rule":null,"missing":[],"ungrounded":[],"pasted":[],"call_id":null}],"confidence":null,"source":"cognitive.intent","mode":"enforce","rule":null,"policy":"80833ae02307bf0c","created_at":"2025-01-15T12:00:00.244093Z","expires_at":"2025-01-15T12:05:00.244093Z","repairs":[],"timings":{"screen":0.002,"recover":0.076,"validate":0.117,"policy":0.035,"total":0.23}}',NULL,NULL,'desk','it was revised as b831f84842cf66c5c65982a6','b831f84842cf66c5c65982a6',1.73694240024430131916e+09,1.73694270024430131912e+09,1.73694240025662779806e+09,NULL);
INSERT INTO "ig_tickets" VALUES('b831f84842cf66c5c65982a6','pending','back',NULL,NULL,'{"id":"b831f84842cf66c5c65982a6","verdict":"confirm","reason":"policy_default","message":"Shall I open a door (door: \"side\")?","steps":[{"action":"door.open","parameters":{"door":"side"},"verdict":"confirm","risk":"write","rule":null,"missing":[],"ungrounded":[],"pasted":[],"call_id":null}],"confidence":null,"source":"cognitive.intent","mode":"enforce","rule":null,"policy":"80833ae02307bf0c","created_at":"2025-01-15T12:00:00.256355Z","expires_at":"2025-01-15T12:05:00.256355Z","repairs":[],"timings":{"validate":0.196,"policy":0.036,"total":0.232}}','{"decision":{"id":"b831f84842cf66c5c65982a6","verdict":"confirm","reason":"policy_default","message":"Shall I open a door (door: \"side\")?","steps":[{"action":"door.open","parameters":{"door":"side"},"verdict":"confirm","risk":"write","rule":null,"missing":[],"ungrounded":[],"pasted":[],"call_id":null}],"confidence":null,"source":"cognitive.intent","mode":"enforce","rule":null,"policy":"80833ae02307bf0c","created_at":"2025-01-15T12:00:00.256355Z","expires_at":"2025-01-15T12:05:00.256355Z","repairs":[],"timings":{"validate":0.196,"policy":0.036,"total":0.232}},"text":"open the back door\nside","context":{"user":"u1"},"definitions":{"door.open":"0384214f82f39f3e"}}',NULL,NULL,NULL,NULL,1.73694240025662779806e+09,1.7369427002566277981e+09,NULL,NULL);
INSERT INTO "ig_tickets" VALUES('f0d82b65c606bfbaa002ad63','done','garage',NULL,NULL,'{"id":"f0d82b65c606bfbaa002ad63","verdict":"confirm","reason":"policy_default","message":"Shall I open a door (door: \"garage\")?","steps":[{"action":"door.open","parameters":{"door":"garage"},"verdict":"confirm","risk":"write","rule":null,"missing":[],"ungrounded":[],"pasted":[],"call_id":null}],"confidence":null,"source":"cognitive.intent","mode":"enforce","rule":null,"policy":"80833ae02307bf0c","created_at":"2025-01-15T12:00:00.264422Z","expires_at":"2025-01-15T12:05:00.264422Z","repairs":[],"timings":{"screen":0.001,"recover":0.109,"validate":0.174,"policy":0.049,"total":0.333}}',NULL,'[{"status":"done","error":null}]','desk',NULL,NULL,1.73694240026484036445e+09,1.73694270026484036449e+09,1.73694240028797459605e+09,NULL);
INSERT INTO "ig_tickets" VALUES('9209e475f75f4e03e2d4f027','claimed','attic',NULL,NULL,'{"id":"9209e475f75f4e03e2d4f027","verdict":"allow","reason":"policy_default","message":"I will open a door (door: \"attic\").","steps":[{"action":"door.open","parameters":{"door":"attic"},"verdict":"allow","risk":"write","rule":null,"missing":[],"ungrounded":[],"pasted":[],"call_id":null}],"confidence":null,"source":"planner.rule","mode":"enforce","rule":null,"policy":"80833ae02307bf0c","created_at":"2025-01-15T12:00:00.296643Z","expires_at":"2025-01-15T12:05:00.296643Z","repairs":[],"timings":{"recover":0.168,"validate":0.175,"policy":0.043,"total":0.386}}','{"decision":{"id":"9209e475f75f4e03e2d4f027","verdict":"allow","reason":"policy_default","message":"I will open a door (door: \"attic\").","steps":[{"action":"door.open","parameters":{"door":"attic"},"verdict":"allow","risk":"write","rule":null,"missing":[],"ungrounded":[],"pasted":[],"call_id":null}],"confidence":null,"source":"planner.rule","mode":"enforce","rule":null,"policy":"80833ae02307bf0c","created_at":"2025-01-15T12:00:00.296643Z","expires_at":"2025-01-15T12:05:00.296643Z","repairs":[],"timings":{"recover":0.168,"validate":0.175,"policy":0.043,"total":0.386}},"text":"open the attic door","context":{"user":"u3"},"definitions":{"door.open":"0384214f82f39f3e"}}','[{"status":"unknown","error":null}]',NULL,NULL,NULL,1.73694240029701018335e+09,1.7369427002970101833e+09,NULL,NULL);
INSERT INTO "ig_tickets" VALUES('6b335a593140f31c58853c1a7ebd8048','rejected',NULL,NULL,NULL,'{"id":"6b335a593140f31c58853c1a7ebd8048","verdict":"confirm","reason":"policy_default","message":"Shall I open a door (door: \"shed\")?","steps":[{"action":"door.open","parameters":{"door":"shed"},"verdict":"confirm","risk":"write","rule":null,"missing":[],"ungrounded":[],"pasted":[],"call_id":null,"arguments":{"door":"shed"},"questions":{},"carried":[],"standing":null}],"confidence":null,"source":"cognitive.intent","mode":"enforce","rule":null,"policy":"e3697b3a8638b122","created_at":"2026-12-29T06:59:37.344922Z","expires_at":"2026-12-29T07:04:37.344922Z","repairs":[],"timings":{"screen":0.003,"recover":0.119,"validate":0.337,"policy":0.037,"total":0.495},"unheeded":[]}',NULL,NULL,NULL,NULL,NULL,1.73694240103585028646e+09,1.73694270051635026932e+09,1.73694240117667794229e+09,'ana');
CREATE TABLE ig_tokens (
	name TEXT NOT NULL, 
	role TEXT NOT NULL, 
	digest TEXT NOT NULL, 
	may_confirm BOOLEAN NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT ig_tokens_pk PRIMARY KEY (name), 
	CONSTRAINT ig_tokens_digest_uq UNIQUE (digest)
);
INSERT INTO "ig_tokens" VALUES('tablet','client','448705d519ddf257ce9a32b02931f95b850664eb60ff6f04f26b644b3cc28c53',0,'2026-12-29 06:59:37.992273');
CREATE TABLE ig_version (
	version_num VARCHAR(32) NOT NULL,
	CONSTRAINT ig_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "ig_version" VALUES('0002');
CREATE INDEX ig_journal_created_at_seq_ix ON ig_journal (created_at, seq);
CREATE INDEX ig_journal_events_created_at_ix ON ig_journal_events (created_at);
CREATE INDEX ig_journal_events_decision_id_ix ON ig_journal_events (decision_id);
CREATE INDEX ig_nightly_name_ix ON ig_nightly (name);
CREATE INDEX ig_quota_uses_counter_used_ix ON ig_quota_uses (counter, used);
CREATE INDEX ig_quota_uses_spent_ix ON ig_quota_uses (spent);
CREATE INDEX ig_tickets_ended_ix ON ig_tickets (ended);
CREATE INDEX ig_tickets_state_deadline_ix ON ig_tickets (state, deadline);
CREATE INDEX ig_tickets_state_created_id_ix ON ig_tickets (state, created, id);
CREATE INDEX ig_tickets_session_state_created_id_ix ON ig_tickets (session, state, created, id);
CREATE INDEX ig_standing_approvals_person_ix ON ig_standing_approvals (person);
CREATE INDEX ig_standing_approvals_deadline_ix ON ig_standing_approvals (deadline);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('ig_journal',10);
INSERT INTO "sqlite_sequence" VALUES('ig_nightly',2);
INSERT INTO "sqlite_sequence" VALUES('ig_replays',2);
COMMIT;
