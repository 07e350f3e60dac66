BEGIN TRANSACTION;
CREATE TABLE jobnet_alerts (
	id INTEGER NOT NULL, 
	tenant TEXT NOT NULL, 
	channel TEXT NOT NULL, 
	jobnet TEXT NOT NULL, 
	run_id TEXT NOT NULL, 
	what TEXT NOT NULL, 
	detail TEXT, 
	at BIGINT NOT NULL, recipient TEXT DEFAULT '' NOT NULL, attempt TEXT, lines INTEGER, 
	PRIMARY KEY (id)
);
INSERT INTO "jobnet_alerts" VALUES(1,'default','ops','opening','1a712f4cf80446564a91','late','2027-08-01 needed a success by 2027-08-01 14:00:00 CEST. Its run ended error.',1817121600000000,'',NULL,NULL);
CREATE TABLE jobnet_attempts (
	run_id TEXT NOT NULL, 
	job TEXT NOT NULL, 
	number INTEGER NOT NULL, 
	record TEXT NOT NULL, 
	PRIMARY KEY (run_id, job, number)
);
CREATE TABLE jobnet_blockers (
	tenant TEXT NOT NULL, 
	jobnet TEXT NOT NULL, 
	lock TEXT NOT NULL, 
	reason TEXT NOT NULL, 
	detail TEXT NOT NULL, 
	PRIMARY KEY (tenant, jobnet, lock)
);
INSERT INTO "jobnet_blockers" VALUES('default','ordered-pruned','','previous','ordered-pruned runs its business dates in order, and 2027-07-29 has had no success. Rerun it, or waive it to go on without it.');
INSERT INTO "jobnet_blockers" VALUES('default','ordered-failed','','previous','ordered-failed runs its business dates in order, and 2027-07-31 has had no success. Rerun it, or waive it to go on without it.');
INSERT INTO "jobnet_blockers" VALUES('default','ordered-half-done','','previous','ordered-half-done runs its business dates in order, and 2027-07-31 has had no success. Rerun it, or waive it to go on without it.');
INSERT INTO "jobnet_blockers" VALUES('default','ordered-locked','customer=a','previous','ordered-locked runs its business dates in order, and 2027-07-31 has had no success. Rerun it, or waive it to go on without it.');
INSERT INTO "jobnet_blockers" VALUES('default','ordered-paused','','previous','ordered-paused runs its business dates in order, and 2027-07-31 has had no run. Backfill it once it is past, or waive it to go on without it.');
INSERT INTO "jobnet_blockers" VALUES('default','ordered-unknown','','previous','ordered-unknown runs its business dates in order, and 2027-07-31 has had no success. Rerun it, or waive it to go on without it.');
INSERT INTO "jobnet_blockers" VALUES('default','backfilled','','overlap','Run 1a7198039c046888fb16 holds the lock of backfilled.');
CREATE TABLE jobnet_calendar_uses (
	tenant TEXT NOT NULL, 
	jobnet TEXT NOT NULL, 
	calendar TEXT NOT NULL, 
	PRIMARY KEY (tenant, jobnet, calendar)
);
CREATE TABLE jobnet_calendars (
	tenant TEXT NOT NULL, 
	name TEXT NOT NULL, 
	body TEXT NOT NULL, 
	PRIMARY KEY (tenant, name)
);
CREATE TABLE jobnet_channels (
	tenant TEXT NOT NULL, 
	name TEXT NOT NULL, 
	url TEXT NOT NULL, 
	PRIMARY KEY (tenant, name)
);
INSERT INTO "jobnet_channels" VALUES('default','ops','json://localhost/hook');
CREATE TABLE jobnet_cluster (
	id INTEGER NOT NULL, 
	database_id TEXT NOT NULL, 
	epoch BIGINT NOT NULL, 
	revision BIGINT NOT NULL, 
	leader TEXT, 
	seen_at BIGINT, 
	stats TEXT NOT NULL, failures INTEGER, failure TEXT, 
	PRIMARY KEY (id)
);
INSERT INTO "jobnet_cluster" VALUES(1,'ea95773eb4d6c04c3d45b69e02c73a51',1,15,NULL,1817200800000000,'{"demand":{"":[2,0]},"ended":[["default","finished","",34],["default","error","",24],["default","skipped","operator",1]],"lags":[50,0,0,0,0,0,0,12,0,0],"lag_sum":2400.0}',NULL,NULL);
CREATE TABLE jobnet_commands (
	id INTEGER NOT NULL, 
	tenant TEXT NOT NULL, 
	action TEXT NOT NULL, 
	subject TEXT NOT NULL, 
	at BIGINT NOT NULL, 
	who TEXT NOT NULL, 
	comment TEXT, 
	options TEXT NOT NULL, 
	business_date TEXT, 
	"key" TEXT, 
	done_at BIGINT, 
	error TEXT, jobnet TEXT, 
	PRIMARY KEY (id)
);
INSERT INTO "jobnet_commands" VALUES(1,'default','apply','once',1816840800000000,'operator','First version','{"number":1}',NULL,NULL,1816840800000000,NULL,NULL);
INSERT INTO "jobnet_commands" VALUES(2,'default','apply','once-locked',1816840800000000,'operator','First version','{"number":1}',NULL,NULL,1816840800000000,NULL,NULL);
INSERT INTO "jobnet_commands" VALUES(3,'default','apply','once-twice-a-day',1816840800000000,'operator','First version','{"number":1}',NULL,NULL,1816840800000000,NULL,NULL);
INSERT INTO "jobnet_commands" VALUES(4,'default','apply','any-locked',1816840800000000,'operator','First version','{"number":1}',NULL,NULL,1816840800000000,NULL,NULL);
INSERT INTO "jobnet_commands" VALUES(5,'default','apply','ordered-failed',1816840800000000,'operator','First version','{"number":1}',NULL,NULL,1816840800000000,NULL,NULL);
INSERT INTO "jobnet_commands" VALUES(6,'default','apply','ordered-half-done',1816840800000000,'operator','First version','{"number":1}',NULL,NULL,1816840800000000,NULL,NULL);
INSERT INTO "jobnet_commands" VALUES(7,'default','apply','ordered-unknown',1816840800000000,'operator','First version','{"number":1}',NULL,NULL,1816840800000000,NULL,NULL);
INSERT INTO "jobnet_commands" VALUES(8,'default','apply','ordered-pruned',1816840800000000,'operator','First version','{"number":1}',NULL,NULL,1816840800000000,NULL,NULL);
INSERT INTO "jobnet_commands" VALUES(9,'default','apply','ordered-waived',1816840800000000,'operator','First version','{"number":1}',NULL,NULL,1816840800000000,NULL,NULL);
INSERT INTO "jobnet_commands" VALUES(10,'default','apply','ordered-paused',1816840800000000,'operator','First version','{"number":1}',NULL,NULL,1816840800000000,NULL,NULL);
INSERT INTO "jobnet_commands" VALUES(11,'default','apply','ordered-locked',1816840800000000,'operator','First version','{"number":1}',NULL,NULL,1816840800000000,NULL,NULL);
INSERT INTO "jobnet_commands" VALUES(12,'default','apply','source',1816840800000000,'operator','First version','{"number":1}',NULL,NULL,1816840800000000,NULL,NULL);
INSERT INTO "jobnet_commands" VALUES(13,'default','apply','month-end',1816840800000000,'operator','First version','{"number":1}',NULL,NULL,1816840800000000,NULL,NULL);
INSERT INTO "jobnet_commands" VALUES(14,'default','apply','follower',1816840800000000,'operator','First version','{"number":1}',NULL,NULL,1816840800000000,NULL,NULL);
INSERT INTO "jobnet_commands" VALUES(15,'default','apply','follower-within',1816840800000000,'operator','First version','{"number":1}',NULL,NULL,1816840800000000,NULL,NULL);
INSERT INTO "jobnet_commands" VALUES(16,'default','apply','follower-if-due',1816840800000000,'operator','First version','{"number":1}',NULL,NULL,1816840800000000,NULL,NULL);
INSERT INTO "jobnet_commands" VALUES(17,'default','apply','follower-of-waived',1816840800000000,'operator','First version','{"number":1}',NULL,NULL,1816840800000000,NULL,NULL);
INSERT INTO "jobnet_commands" VALUES(18,'default','apply','follower-of-overridden',1816840800000000,'operator','First version','{"number":1}',NULL,NULL,1816840800000000,NULL,NULL);
INSERT INTO "jobnet_commands" VALUES(19,'default','apply','overridden',1816840800000000,'operator','First version','{"number":1}',NULL,NULL,1816840800000000,NULL,NULL);
INSERT INTO "jobnet_commands" VALUES(20,'default','apply','maintained',1816840800000000,'operator','First version','{"number":1}',NULL,NULL,1816840800000000,NULL,NULL);
INSERT INTO "jobnet_commands" VALUES(21,'default','apply','scheduled',1816840800000000,'operator','First version','{"number":1}',NULL,NULL,1816840800000000,NULL,NULL);
INSERT INTO "jobnet_commands" VALUES(22,'default','apply','delayed',1816840800000000,'operator','First version','{"number":1}',NULL,NULL,1816840800000000,NULL,NULL);
INSERT INTO "jobnet_commands" VALUES(23,'default','apply','files',1816840800000000,'operator','First version','{"number":1}',NULL,NULL,1816840800000000,NULL,NULL);
INSERT INTO "jobnet_commands" VALUES(24,'default','apply','paused',1816840800000000,'operator','First version','{"number":1}',NULL,NULL,1816840800000000,NULL,NULL);
INSERT INTO "jobnet_commands" VALUES(25,'default','apply','opening',1816840800000000,'operator','First version','{"number":1}',NULL,NULL,1816840800000000,NULL,NULL);
INSERT INTO "jobnet_commands" VALUES(26,'default','apply','closing',1816840800000000,'operator','First version','{"number":1}',NULL,NULL,1816840800000000,NULL,NULL);
INSERT INTO "jobnet_commands" VALUES(27,'default','apply','backfilled',1816840800000000,'operator','First version','{"number":1}',NULL,NULL,1816840800000000,NULL,NULL);
INSERT INTO "jobnet_commands" VALUES(28,'default','apply','fanned',1816840800000000,'operator','First version','{"number":1}',NULL,NULL,1816840800000000,NULL,NULL);
INSERT INTO "jobnet_commands" VALUES(29,'default','apply','held',1816840800000000,'operator','First version','{"number":1}',NULL,NULL,1816840800000000,NULL,NULL);
INSERT INTO "jobnet_commands" VALUES(30,'default','channel set','ops',1816840800000000,'operator',NULL,'{}',NULL,NULL,1816840800000000,NULL,NULL);
INSERT INTO "jobnet_commands" VALUES(31,'default','pause','paused',1816840800000000,'operator','Audit','{}',NULL,NULL,1816840800000000,NULL,NULL);
INSERT INTO "jobnet_commands" VALUES(32,'default','pause','ordered-paused',1816840800000000,'operator',NULL,'{"from":"2027-07-31 20:00:00 CEST","until":"2027-07-31 23:00:00 CEST"}',NULL,NULL,1816840800000000,NULL,NULL);
INSERT INTO "jobnet_commands" VALUES(33,'default','waive','1a70727920030dd9b4f9',1816941600000000,'operator','By run','{}','2027-07-29','f4134f34ad5e53d888fcf5f3a5e88c9b',1816941600000000,NULL,'ordered-waived');
INSERT INTO "jobnet_commands" VALUES(34,'default','waive','ordered-locked',1817028000000000,'operator','By lock value','{"date":"2027-07-30","lock":"customer=a"}','2027-07-30','27550cc197cdec2b1cbd7aeed03f3280',1817028000000000,NULL,NULL);
INSERT INTO "jobnet_commands" VALUES(35,'default','override','overridden',1817028000000000,'operator','Bank strike','{"skip":true,"date":"2027-07-31"}','2027-07-31','5cd170579fce80ccf35be1d5204b257b',1817028000000000,NULL,NULL);
INSERT INTO "jobnet_commands" VALUES(36,'default','override','overridden',1817028000000000,'operator',NULL,'{"move":"25:00","date":"2027-08-01"}','2027-08-01','099ad85b2f69586eabeaf238120429c4',1817028000000000,NULL,NULL);
INSERT INTO "jobnet_commands" VALUES(37,'default','prune','default',1817031600000000,'operator','All that ended before 13:00 on the 30th','{"older_than":"1d","runs":17}',NULL,NULL,1817031600000000,NULL,NULL);
INSERT INTO "jobnet_commands" VALUES(38,'default','waive','ordered-waived',1817114400000000,'operator','By date','{"date":"2027-07-31","lock":null}','2027-07-31','77191a6bc90f4f45121025abe709f0f1',1817114400000000,NULL,NULL);
INSERT INTO "jobnet_commands" VALUES(39,'default','waive','ordered-locked',1817114400000000,'operator','For every value','{"date":"2027-08-01","lock":null}','2027-08-01','eb30664c1e3d6cdaab6ba51e77847ca4',1817114400000000,NULL,NULL);
INSERT INTO "jobnet_commands" VALUES(40,'default','schedule set','scheduled',1817114400000000,'operator',NULL,'{"trigger":"a","keys":{"cron":"0 7 * * *","timezone":"Europe/London","params":{"customer":"a"}}}',NULL,NULL,1817114400000000,NULL,NULL);
INSERT INTO "jobnet_commands" VALUES(41,'default','schedule set','scheduled',1817114400000000,'operator',NULL,'{"trigger":"b","keys":{"cron":"0 7 * * *","timezone":"Europe/London","params":{"customer":"b"}}}',NULL,NULL,1817114400000000,NULL,NULL);
INSERT INTO "jobnet_commands" VALUES(42,'default','schedule set','scheduled',1817114400000000,'operator',NULL,'{"trigger":"twice","keys":{"every":"20h","count":2,"params":{"customer":"c"},"timezone":"Europe/Paris"}}',NULL,NULL,1817114400000000,NULL,NULL);
INSERT INTO "jobnet_commands" VALUES(43,'default','pause','scheduled',1817114400000000,'operator',NULL,'{"trigger":"b"}',NULL,NULL,1817114400000000,NULL,NULL);
INSERT INTO "jobnet_commands" VALUES(44,'default','override','overridden',1817197200000000,'operator',NULL,'{"skip":true,"date":"2027-08-02"}','2027-08-02','8a8e9c85a326a7df96149920006279de',1817197200000000,NULL,NULL);
INSERT INTO "jobnet_commands" VALUES(45,'default','override','overridden',1817197200000000,'operator',NULL,'{"move":"25:00","date":"2027-08-03"}','2027-08-03','7b097d231b0237c788bb4f5e87cf79cc',1817197200000000,NULL,NULL);
INSERT INTO "jobnet_commands" VALUES(46,'default','override','overridden',1817197200000000,'operator',NULL,'{"hold":["report"],"date":"2027-08-04"}','2027-08-04','22b0eea16234f431dc652a6123d1d4d7',1817197200000000,NULL,NULL);
INSERT INTO "jobnet_commands" VALUES(47,'default','override','overridden',1817197200000000,'operator',NULL,'{"bypass":["post"],"date":"2027-08-05"}','2027-08-05','2cbaedd12d9d64336085a7afd2cfbbfa',1817197200000000,NULL,NULL);
INSERT INTO "jobnet_commands" VALUES(48,'default','pause','maintained',1817197200000000,'operator','Database upgrade','{"from":"2027-08-03 17:00:00 CEST","until":"2027-08-03 19:00:00 CEST"}',NULL,NULL,1817197200000000,NULL,NULL);
INSERT INTO "jobnet_commands" VALUES(49,'default','pause','maintained',1817197200000000,'operator',NULL,'{"from":"2027-08-04 17:00:00 CEST","until":"2027-08-04 19:00:00 CEST","catch_up":true}',NULL,NULL,1817197200000000,NULL,NULL);
INSERT INTO "jobnet_commands" VALUES(50,'default','backfill','backfilled',1817199000000000,'operator',NULL,'{"start":"2027-07-25","until":"2027-07-28","runs":3}',NULL,NULL,1817199000000000,NULL,NULL);
INSERT INTO "jobnet_commands" VALUES(51,'default','token create','admin-6',1817200800000000,'operator',NULL,'{"role":"admin","all_tenants":false}',NULL,NULL,1817200800000000,NULL,NULL);
CREATE TABLE jobnet_dates (
	tenant TEXT NOT NULL, 
	jobnet TEXT NOT NULL, 
	lock TEXT NOT NULL, 
	business_date TEXT NOT NULL, 
	run_id TEXT NOT NULL, 
	outcome TEXT NOT NULL, 
	ordered BOOLEAN NOT NULL, 
	PRIMARY KEY (tenant, jobnet, lock, business_date, run_id)
);
INSERT INTO "jobnet_dates" VALUES('default','once','','2027-07-10','1a70426870061578c411','succeeded',0);
INSERT INTO "jobnet_dates" VALUES('default','once','','2027-07-11','1a70426870061578c412','failed',0);
INSERT INTO "jobnet_dates" VALUES('default','once','','2027-07-12','1a70426870061578c413','failed',0);
INSERT INTO "jobnet_dates" VALUES('default','once','','2027-07-13','1a70426870061578c414','unknown',0);
INSERT INTO "jobnet_dates" VALUES('default','once-locked','customer=a','2027-07-10','1a70426870061578c415','succeeded',0);
INSERT INTO "jobnet_dates" VALUES('default','once-locked','customer=a','2027-07-11','1a70426870061578c416','failed',0);
INSERT INTO "jobnet_dates" VALUES('default','once-locked','customer=a','2027-07-12','1a70426870061578c417','failed',0);
INSERT INTO "jobnet_dates" VALUES('default','once-locked','customer=a','2027-07-13','1a70426870061578c418','unknown',0);
INSERT INTO "jobnet_dates" VALUES('default','ordered-failed','','2027-07-29','1a70727920030dd9b4f2','succeeded',1);
INSERT INTO "jobnet_dates" VALUES('default','ordered-half-done','','2027-07-29','1a70727920030dd9b4f3','succeeded',1);
INSERT INTO "jobnet_dates" VALUES('default','ordered-locked','customer=a','2027-07-29','1a70727920030dd9b4f4','succeeded',1);
INSERT INTO "jobnet_dates" VALUES('default','ordered-locked','customer=b','2027-07-29','1a70727920030dd9b4f5','succeeded',1);
INSERT INTO "jobnet_dates" VALUES('default','ordered-paused','','2027-07-29','1a70727920030dd9b4f6','succeeded',1);
INSERT INTO "jobnet_dates" VALUES('default','ordered-pruned','','2027-07-29','1a70727920030dd9b4f7','failed',1);
INSERT INTO "jobnet_dates" VALUES('default','ordered-unknown','','2027-07-29','1a70727920030dd9b4f8','succeeded',1);
INSERT INTO "jobnet_dates" VALUES('default','ordered-waived','','2027-07-29','1a70727920030dd9b4f9','failed',1);
INSERT INTO "jobnet_dates" VALUES('default','ordered-waived','','2027-07-29','','waived',0);
INSERT INTO "jobnet_dates" VALUES('default','ordered-failed','','2027-07-30','1a70c4dee003e3a068eb','succeeded',1);
INSERT INTO "jobnet_dates" VALUES('default','ordered-half-done','','2027-07-30','1a70c4dee003e3a068ec','succeeded',1);
INSERT INTO "jobnet_dates" VALUES('default','ordered-locked','customer=a','2027-07-30','1a70c4dee003e3a068ed','failed',1);
INSERT INTO "jobnet_dates" VALUES('default','ordered-locked','customer=b','2027-07-30','1a70c4dee003e3a068ee','succeeded',1);
INSERT INTO "jobnet_dates" VALUES('default','ordered-paused','','2027-07-30','1a70c4dee003e3a068ef','succeeded',1);
INSERT INTO "jobnet_dates" VALUES('default','ordered-pruned','','2027-07-30','1a70c4dee003e3a068f0','live',1);
INSERT INTO "jobnet_dates" VALUES('default','ordered-unknown','','2027-07-30','1a70c4dee003e3a068f1','succeeded',1);
INSERT INTO "jobnet_dates" VALUES('default','ordered-waived','','2027-07-30','1a70c4dee003e3a068f2','succeeded',1);
INSERT INTO "jobnet_dates" VALUES('default','once','','2027-07-20','1a70f4ef90053b8774ed','succeeded',0);
INSERT INTO "jobnet_dates" VALUES('default','once','','2027-07-21','1a70f4ef90053b8774ee','failed',0);
INSERT INTO "jobnet_dates" VALUES('default','once','','2027-07-22','1a70f4ef90053b8774ef','failed',0);
INSERT INTO "jobnet_dates" VALUES('default','once','','2027-07-23','1a70f4ef90053b8774f0','unknown',0);
INSERT INTO "jobnet_dates" VALUES('default','once-locked','customer=a','2027-07-20','1a70f4ef90053b8774f1','succeeded',0);
INSERT INTO "jobnet_dates" VALUES('default','once-locked','customer=a','2027-07-21','1a70f4ef90053b8774f2','failed',0);
INSERT INTO "jobnet_dates" VALUES('default','once-locked','customer=a','2027-07-22','1a70f4ef90053b8774f3','failed',0);
INSERT INTO "jobnet_dates" VALUES('default','once-locked','customer=a','2027-07-23','1a70f4ef90053b8774f4','unknown',0);
INSERT INTO "jobnet_dates" VALUES('default','ordered-locked','customer=a','2027-07-30','','waived',0);
INSERT INTO "jobnet_dates" VALUES('default','overridden','*','2027-07-31','1a70f4ef90053b8774f5','waived',0);
INSERT INTO "jobnet_dates" VALUES('default','overridden','','2027-07-31','1a711066d006ed2e3bb0','waived',1);
INSERT INTO "jobnet_dates" VALUES('default','ordered-failed','','2027-07-31','1a711744a00646725db9','failed',1);
INSERT INTO "jobnet_dates" VALUES('default','ordered-half-done','','2027-07-31','1a711744a00646725dba','failed',1);
INSERT INTO "jobnet_dates" VALUES('default','ordered-locked','customer=a','2027-07-31','1a711744a00646725dbb','failed',1);
INSERT INTO "jobnet_dates" VALUES('default','ordered-locked','customer=b','2027-07-31','1a711744a00646725dbc','succeeded',1);
INSERT INTO "jobnet_dates" VALUES('default','ordered-pruned','','2027-07-31','1a711744a00646725dbd','live',1);
INSERT INTO "jobnet_dates" VALUES('default','ordered-unknown','','2027-07-31','1a711744a00646725dbe','unknown',1);
INSERT INTO "jobnet_dates" VALUES('default','ordered-waived','','2027-07-31','1a711744a00646725dbf','failed',1);
INSERT INTO "jobnet_dates" VALUES('default','ordered-waived','*','2027-07-31','','waived',0);
INSERT INTO "jobnet_dates" VALUES('default','ordered-locked','*','2027-08-01','','waived',0);
INSERT INTO "jobnet_dates" VALUES('default','ordered-failed','','2027-08-01','1a7169aa6000abeadc23','live',1);
INSERT INTO "jobnet_dates" VALUES('default','ordered-half-done','','2027-08-01','1a7169aa6000abeadc24','live',1);
INSERT INTO "jobnet_dates" VALUES('default','ordered-locked','customer=a','2027-08-01','1a7169aa6000abeadc25','live',1);
INSERT INTO "jobnet_dates" VALUES('default','ordered-locked','customer=b','2027-08-01','1a7169aa6000abeadc26','succeeded',1);
INSERT INTO "jobnet_dates" VALUES('default','ordered-paused','','2027-08-01','1a7169aa6000abeadc27','live',1);
INSERT INTO "jobnet_dates" VALUES('default','ordered-pruned','','2027-08-01','1a7169aa6000abeadc28','live',1);
INSERT INTO "jobnet_dates" VALUES('default','ordered-unknown','','2027-08-01','1a7169aa6000abeadc29','live',1);
INSERT INTO "jobnet_dates" VALUES('default','ordered-waived','','2027-08-01','1a7169aa6000abeadc2a','succeeded',1);
INSERT INTO "jobnet_dates" VALUES('default','overridden','','2027-08-01','1a7173f7180213ad47a6','succeeded',1);
INSERT INTO "jobnet_dates" VALUES('default','once-twice-a-day','','2027-08-02','1a71964c2803f53b660b','succeeded',0);
INSERT INTO "jobnet_dates" VALUES('default','backfilled','','2027-07-25','1a7198039c046888fb15','succeeded',0);
INSERT INTO "jobnet_dates" VALUES('default','backfilled','','2027-07-26','1a7198039c046888fb16','live',0);
INSERT INTO "jobnet_dates" VALUES('default','backfilled','','2027-07-27','1a7198039c046888fb17','live',0);
CREATE TABLE jobnet_deadline_cursors (
	tenant TEXT NOT NULL, 
	jobnet TEXT NOT NULL, 
	business_date TEXT NOT NULL, 
	look_at BIGINT NOT NULL, 
	PRIMARY KEY (tenant, jobnet)
);
INSERT INTO "jobnet_deadline_cursors" VALUES('default','opening','2027-08-02',1817208000000000);
INSERT INTO "jobnet_deadline_cursors" VALUES('default','closing','2027-08-02',1817208000000000);
CREATE TABLE jobnet_deadline_warnings (
	tenant TEXT NOT NULL, 
	jobnet TEXT NOT NULL, 
	business_date TEXT NOT NULL, 
	PRIMARY KEY (tenant, jobnet, business_date)
);
CREATE TABLE jobnet_deadlines (
	tenant TEXT NOT NULL, 
	jobnet TEXT NOT NULL, 
	business_date TEXT NOT NULL, 
	due_at BIGINT NOT NULL, 
	missed BOOLEAN NOT NULL, 
	succeeded_at BIGINT, 
	run_id TEXT, 
	PRIMARY KEY (tenant, jobnet, business_date)
);
INSERT INTO "jobnet_deadlines" VALUES('default','closing','2027-07-31',1817035200000000,0,1817002860000000,'1a70dce73803faed8056');
INSERT INTO "jobnet_deadlines" VALUES('default','opening','2027-07-31',1817035200000000,0,1817002860000000,'1a70dce73803faed8057');
INSERT INTO "jobnet_deadlines" VALUES('default','closing','2027-08-01',1817121600000000,0,1817089260000000,'1a712f4cf80446564a90');
INSERT INTO "jobnet_deadlines" VALUES('default','opening','2027-08-01',1817121600000000,1,NULL,NULL);
CREATE TABLE jobnet_events (
	id TEXT NOT NULL, 
	record TEXT NOT NULL, 
	PRIMARY KEY (id)
);
CREATE TABLE jobnet_failing (
	tenant TEXT NOT NULL, 
	jobnet TEXT NOT NULL, 
	scheduled_at BIGINT NOT NULL, 
	PRIMARY KEY (tenant, jobnet)
);
CREATE TABLE jobnet_items (
	run_id TEXT NOT NULL, 
	name TEXT NOT NULL, 
	phase TEXT NOT NULL, 
	record TEXT NOT NULL, 
	outputs TEXT, 
	fan_out TEXT, 
	expansion INTEGER, 
	number INTEGER, 
	PRIMARY KEY (run_id, name), 
	CONSTRAINT jobnet_items_phase CHECK (phase IN ('idle', 'timed', 'listening', 'held', 'queued', 'sent', 'running', 'nested', 'finished', 'warning', 'error', 'unknown', 'passed', 'cancelled'))
);
INSERT INTO "jobnet_items" VALUES('1a71984cda0707b64d98','load/*','finished','{"item":["load",-1,1,["a","b","c","d","e","f","g","h"]],"attempts":[]}',NULL,NULL,NULL,NULL);
INSERT INTO "jobnet_items" VALUES('1a71984cda0707b64d98','load/0','finished','{"at":1817199960000000,"tried":true,"item":["load",0,1,"a"],"attempts":[{"id":"f0c8894fff037f0c775382447e299618","node":"a","sent_at":1817199360000000,"started_at":1817199360000000,"ended_at":1817199960000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-992f8354a3654574","lease":300000000,"ahead":false}]}','{"loaded":"a"}','load',1,0);
INSERT INTO "jobnet_items" VALUES('1a71984cda0707b64d98','load/1','finished','{"at":1817199960000000,"tried":true,"item":["load",1,1,"b"],"attempts":[{"id":"814a4527217f902c23dda575979d0305","node":"a","sent_at":1817199360000000,"started_at":1817199360000000,"ended_at":1817199960000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-992f8354a3654574","lease":300000000,"ahead":false}]}','{"loaded":"b"}','load',1,1);
INSERT INTO "jobnet_items" VALUES('1a71984cda0707b64d98','load/2','finished','{"at":1817200560000000,"tried":true,"item":["load",2,1,"c"],"attempts":[{"id":"3c7242a0b0f5582a4f6e1502f3a88b1e","node":"a","sent_at":1817199960000000,"started_at":1817199960000000,"ended_at":1817200560000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-992f8354a3654574","lease":300000000,"ahead":false}]}','{"loaded":"c"}','load',1,2);
INSERT INTO "jobnet_items" VALUES('1a71984cda0707b64d98','load/3','finished','{"at":1817200560000000,"tried":true,"item":["load",3,1,"d"],"attempts":[{"id":"4585d8e0d7b19c3e77df07eaecc02ed8","node":"a","sent_at":1817199960000000,"started_at":1817199960000000,"ended_at":1817200560000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-992f8354a3654574","lease":300000000,"ahead":false}]}','{"loaded":"d"}','load',1,3);
INSERT INTO "jobnet_items" VALUES('1a71984cda0707b64d98','load/4','running','{"at":1817200560000000,"item":["load",4,1,"e"],"attempts":[{"id":"62bb2bd34f8c2f456286f21d9d304fa3","node":"a","sent_at":1817200560000000,"started_at":1817200560000000,"ended_at":null,"state":null,"exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-992f8354a3654574","lease":300000000,"ahead":false}]}',NULL,'load',1,4);
INSERT INTO "jobnet_items" VALUES('1a71984cda0707b64d98','load/5','running','{"at":1817200560000000,"item":["load",5,1,"f"],"attempts":[{"id":"93bf4e0a829bad3a01a822ee611b59d3","node":"a","sent_at":1817200560000000,"started_at":1817200560000000,"ended_at":null,"state":null,"exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-992f8354a3654574","lease":300000000,"ahead":false}]}',NULL,'load',1,5);
CREATE TABLE jobnet_jobnets (
	tenant TEXT NOT NULL, 
	name TEXT NOT NULL, 
	version BIGINT NOT NULL, 
	number INTEGER NOT NULL, 
	includes BOOLEAN NOT NULL, 
	paused BOOLEAN NOT NULL, 
	deleted BOOLEAN NOT NULL, keep BIGINT, pruned_until BIGINT, 
	PRIMARY KEY (tenant, name)
);
INSERT INTO "jobnet_jobnets" VALUES('default','once',2230113986720557338,1,0,0,0,NULL,1816840800000001);
INSERT INTO "jobnet_jobnets" VALUES('default','once-locked',2230113986720557339,1,0,0,0,NULL,1816840800000001);
INSERT INTO "jobnet_jobnets" VALUES('default','once-twice-a-day',2230113986720557340,1,0,0,0,NULL,NULL);
INSERT INTO "jobnet_jobnets" VALUES('default','any-locked',2230113986720557342,1,0,0,0,NULL,NULL);
INSERT INTO "jobnet_jobnets" VALUES('default','ordered-failed',2230113986720557343,1,0,0,0,NULL,1816891200000001);
INSERT INTO "jobnet_jobnets" VALUES('default','ordered-half-done',2230113986720557345,1,0,0,0,NULL,1816891200000001);
INSERT INTO "jobnet_jobnets" VALUES('default','ordered-unknown',2230113986720557347,1,0,0,0,NULL,1816891200000001);
INSERT INTO "jobnet_jobnets" VALUES('default','ordered-pruned',2230113986720557349,1,0,0,0,NULL,1816891200000001);
INSERT INTO "jobnet_jobnets" VALUES('default','ordered-waived',2230113986720557351,1,0,0,0,NULL,1816891200000001);
INSERT INTO "jobnet_jobnets" VALUES('default','ordered-paused',2230113986720557353,1,0,0,0,NULL,1816891200000001);
INSERT INTO "jobnet_jobnets" VALUES('default','ordered-locked',2230113986720557355,1,0,0,0,NULL,1816891200000001);
INSERT INTO "jobnet_jobnets" VALUES('default','source',2230113986720557358,1,0,0,0,NULL,1816920000000001);
INSERT INTO "jobnet_jobnets" VALUES('default','month-end',2230113986720557360,1,0,0,0,NULL,NULL);
INSERT INTO "jobnet_jobnets" VALUES('default','follower',2230113986720557362,1,0,0,0,NULL,NULL);
INSERT INTO "jobnet_jobnets" VALUES('default','follower-within',2230113986720557363,1,0,0,0,NULL,NULL);
INSERT INTO "jobnet_jobnets" VALUES('default','follower-if-due',2230113986720557364,1,0,0,0,NULL,NULL);
INSERT INTO "jobnet_jobnets" VALUES('default','follower-of-waived',2230113986720557365,1,0,0,0,NULL,NULL);
INSERT INTO "jobnet_jobnets" VALUES('default','follower-of-overridden',2230113986720557366,1,0,0,0,NULL,NULL);
INSERT INTO "jobnet_jobnets" VALUES('default','overridden',2230113986720557367,1,0,0,0,NULL,NULL);
INSERT INTO "jobnet_jobnets" VALUES('default','maintained',2230113986720557369,1,0,0,0,NULL,NULL);
INSERT INTO "jobnet_jobnets" VALUES('default','scheduled',2230113986720557371,1,0,0,0,NULL,NULL);
INSERT INTO "jobnet_jobnets" VALUES('default','delayed',2230113986720557372,1,0,0,0,NULL,NULL);
INSERT INTO "jobnet_jobnets" VALUES('default','files',2230113986720557373,1,0,0,0,NULL,NULL);
INSERT INTO "jobnet_jobnets" VALUES('default','paused',2230113986720557375,1,0,1,0,NULL,NULL);
INSERT INTO "jobnet_jobnets" VALUES('default','opening',2230113986720557377,1,0,0,0,NULL,NULL);
INSERT INTO "jobnet_jobnets" VALUES('default','closing',2230113986720557379,1,0,0,0,NULL,NULL);
INSERT INTO "jobnet_jobnets" VALUES('default','backfilled',2230113986720557381,1,0,0,0,NULL,NULL);
INSERT INTO "jobnet_jobnets" VALUES('default','fanned',2230113986720557383,1,0,0,0,NULL,NULL);
INSERT INTO "jobnet_jobnets" VALUES('default','held',2230113986720557384,1,0,0,0,NULL,NULL);
CREATE TABLE "jobnet_jobs" (
	run_id TEXT NOT NULL, 
	name TEXT NOT NULL, 
	phase TEXT NOT NULL, 
	record TEXT NOT NULL, outputs TEXT, 
	PRIMARY KEY (run_id, name), 
	CONSTRAINT jobnet_jobs_phase CHECK (phase IN ('idle', 'timed', 'listening', 'held', 'queued', 'sent', 'running', 'nested', 'finished', 'warning', 'error', 'unknown', 'passed', 'cancelled'))
);
INSERT INTO "jobnet_jobs" VALUES('1a70c4dee003e3a068eb','post','finished','{"at":1816977660000000,"tried":true,"attempts":[{"id":"fd68a5e499101df097545f54bf920234","node":"a","sent_at":1816977600000000,"started_at":1816977600000000,"ended_at":1816977660000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-992f8354a3654574","lease":300000000,"ahead":false}]}',NULL);
INSERT INTO "jobnet_jobs" VALUES('1a70c4dee003e3a068ec','post','finished','{"at":1816977660000000,"tried":true,"attempts":[{"id":"c7924338f30794953140de81fddaa5dd","node":"a","sent_at":1816977600000000,"started_at":1816977600000000,"ended_at":1816977660000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-992f8354a3654574","lease":300000000,"ahead":false}]}',NULL);
INSERT INTO "jobnet_jobs" VALUES('1a70c4dee003e3a068ed','post','error','{"at":1816977660000000,"tried":true,"attempts":[{"id":"73bad9a83a54a9ddfedb1c2466ce2621","node":"a","sent_at":1816977600000000,"started_at":1816977600000000,"ended_at":1816977660000000,"state":"error","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-992f8354a3654574","lease":300000000,"ahead":false}]}',NULL);
INSERT INTO "jobnet_jobs" VALUES('1a70c4dee003e3a068ee','post','finished','{"at":1816977660000000,"tried":true,"attempts":[{"id":"757b9a83ef2d3e7b64cd9eec0f367c02","node":"a","sent_at":1816977600000000,"started_at":1816977600000000,"ended_at":1816977660000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-992f8354a3654574","lease":300000000,"ahead":false}]}',NULL);
INSERT INTO "jobnet_jobs" VALUES('1a70c4dee003e3a068ef','post','finished','{"at":1816977660000000,"tried":true,"attempts":[{"id":"5b9727ab5b2f5c51878cab8afd130218","node":"a","sent_at":1816977600000000,"started_at":1816977600000000,"ended_at":1816977660000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-992f8354a3654574","lease":300000000,"ahead":false}]}',NULL);
INSERT INTO "jobnet_jobs" VALUES('1a70c4dee003e3a068f1','post','finished','{"at":1816977660000000,"tried":true,"attempts":[{"id":"940ed0abdaef4c0c5f3fcb7315f3e6dc","node":"a","sent_at":1816977600000000,"started_at":1816977600000000,"ended_at":1816977660000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-992f8354a3654574","lease":300000000,"ahead":false}]}',NULL);
INSERT INTO "jobnet_jobs" VALUES('1a70c4dee003e3a068f2','post','finished','{"at":1816977660000000,"tried":true,"attempts":[{"id":"ace05c999c7de6360881edecbd16cf68","node":"a","sent_at":1816977600000000,"started_at":1816977600000000,"ended_at":1816977660000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-992f8354a3654574","lease":300000000,"ahead":false}]}',NULL);
INSERT INTO "jobnet_jobs" VALUES('1a70c4dee003e3a068eb','report','finished','{"at":1816977720000000,"tried":true,"attempts":[{"id":"965d0498f41d0bc07dc624ebeefa0038","node":"a","sent_at":1816977660000000,"started_at":1816977660000000,"ended_at":1816977720000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-992f8354a3654574","lease":300000000,"ahead":false}]}',NULL);
INSERT INTO "jobnet_jobs" VALUES('1a70c4dee003e3a068ec','report','finished','{"at":1816977720000000,"tried":true,"attempts":[{"id":"703cd2f22aafb8279ea35462ec6efcbc","node":"a","sent_at":1816977660000000,"started_at":1816977660000000,"ended_at":1816977720000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-992f8354a3654574","lease":300000000,"ahead":false}]}',NULL);
INSERT INTO "jobnet_jobs" VALUES('1a70c4dee003e3a068ef','report','finished','{"at":1816977720000000,"tried":true,"attempts":[{"id":"d30f33c2fdc2e3d1246fd15cf105fd2a","node":"a","sent_at":1816977660000000,"started_at":1816977660000000,"ended_at":1816977720000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-992f8354a3654574","lease":300000000,"ahead":false}]}',NULL);
INSERT INTO "jobnet_jobs" VALUES('1a70c4dee003e3a068f1','report','finished','{"at":1816977720000000,"tried":true,"attempts":[{"id":"c9b88dd8453afd63a3e31e9326514814","node":"a","sent_at":1816977660000000,"started_at":1816977660000000,"ended_at":1816977720000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-992f8354a3654574","lease":300000000,"ahead":false}]}',NULL);
INSERT INTO "jobnet_jobs" VALUES('1a70c4dee003e3a068f2','report','finished','{"at":1816977720000000,"tried":true,"attempts":[{"id":"603ff6bb04822c9a9b52acb896aa8495","node":"a","sent_at":1816977660000000,"started_at":1816977660000000,"ended_at":1816977720000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-992f8354a3654574","lease":300000000,"ahead":false}]}',NULL);
INSERT INTO "jobnet_jobs" VALUES('1a70dce73803faed8056','post','finished','{"at":1817002860000000,"tried":true,"attempts":[{"id":"0d5d4e4715b3acb6a4a06132ec9c04e5","node":"a","sent_at":1817002800000000,"started_at":1817002800000000,"ended_at":1817002860000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-992f8354a3654574","lease":300000000,"ahead":false}]}',NULL);
INSERT INTO "jobnet_jobs" VALUES('1a70dce73803faed8057','post','finished','{"at":1817002860000000,"tried":true,"attempts":[{"id":"80c5ae3d09e17424e5d56ab9555f7910","node":"a","sent_at":1817002800000000,"started_at":1817002800000000,"ended_at":1817002860000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-992f8354a3654574","lease":300000000,"ahead":false}]}',NULL);
INSERT INTO "jobnet_jobs" VALUES('1a70e05620005ad9c2eb','post','finished','{"at":1817006460000000,"tried":true,"attempts":[{"id":"a204ea975e01a04262c3feaf36c2eccf","node":"a","sent_at":1817006400000000,"started_at":1817006400000000,"ended_at":1817006460000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-992f8354a3654574","lease":300000000,"ahead":false}]}',NULL);
INSERT INTO "jobnet_jobs" VALUES('1a70e05620005ad9c2ec','post','finished','{"at":1817006460000000,"tried":true,"attempts":[{"id":"b0ccebd1b95de5d89605c389958ce7b7","node":"a","sent_at":1817006400000000,"started_at":1817006400000000,"ended_at":1817006460000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-992f8354a3654574","lease":300000000,"ahead":false}]}',NULL);
INSERT INTO "jobnet_jobs" VALUES('1a70f4ef9000d5f9aafa','post','finished','{"at":1817028060000000,"tried":true,"attempts":[{"id":"e9a432f18d5fbdd184f867de9028c77f","node":"a","sent_at":1817028000000000,"started_at":1817028000000000,"ended_at":1817028060000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-992f8354a3654574","lease":300000000,"ahead":false}]}',NULL);
INSERT INTO "jobnet_jobs" VALUES('1a70f4ef90053b8774ed','post','finished','{"at":1817028060000000,"tried":true,"attempts":[{"id":"5f98d6c700d596b967cf924eef5203d8","node":"a","sent_at":1817028000000000,"started_at":1817028000000000,"ended_at":1817028060000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-992f8354a3654574","lease":300000000,"ahead":false}]}',NULL);
INSERT INTO "jobnet_jobs" VALUES('1a70f4ef90053b8774f1','post','finished','{"at":1817028060000000,"tried":true,"attempts":[{"id":"6bf46cdfe7b6c36f6334b7283194527f","node":"a","sent_at":1817028000000000,"started_at":1817028000000000,"ended_at":1817028060000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-992f8354a3654574","lease":300000000,"ahead":false}]}',NULL);
INSERT INTO "jobnet_jobs" VALUES('1a70f4ef90053b8774ed','report','finished','{"at":1817028120000000,"tried":true,"attempts":[{"id":"22b6f5b4390e4dce53c11e131d4a22ce","node":"a","sent_at":1817028060000000,"started_at":1817028060000000,"ended_at":1817028120000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-992f8354a3654574","lease":300000000,"ahead":false}]}',NULL);
INSERT INTO "jobnet_jobs" VALUES('1a70f4ef90053b8774f1','report','finished','{"at":1817028120000000,"tried":true,"attempts":[{"id":"e8ce0725be00e781a3fc8143e497fb22","node":"a","sent_at":1817028060000000,"started_at":1817028060000000,"ended_at":1817028120000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-992f8354a3654574","lease":300000000,"ahead":false}]}',NULL);
INSERT INTO "jobnet_jobs" VALUES('1a70f4ef90053b8774ee','post','error','{"at":1817028180000000,"tried":true,"attempts":[{"id":"7758ddce27513fe652f8e8dc26e29e16","node":"a","sent_at":1817028120000000,"started_at":1817028120000000,"ended_at":1817028180000000,"state":"error","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-992f8354a3654574","lease":300000000,"ahead":false}]}',NULL);
INSERT INTO "jobnet_jobs" VALUES('1a70f4ef90053b8774f2','post','error','{"at":1817028180000000,"tried":true,"attempts":[{"id":"8ddfd64e76787d09c0d9db6301715304","node":"a","sent_at":1817028120000000,"started_at":1817028120000000,"ended_at":1817028180000000,"state":"error","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-992f8354a3654574","lease":300000000,"ahead":false}]}',NULL);
INSERT INTO "jobnet_jobs" VALUES('1a70f4ef90053b8774ee','report','error','{"at":1817028180000000,"detail":"Job post ended error.","inherited":true,"attempts":[]}',NULL);
INSERT INTO "jobnet_jobs" VALUES('1a70f4ef90053b8774f2','report','error','{"at":1817028180000000,"detail":"Job post ended error.","inherited":true,"attempts":[]}',NULL);
INSERT INTO "jobnet_jobs" VALUES('1a70f4ef90053b8774ef','post','finished','{"at":1817028240000000,"tried":true,"attempts":[{"id":"09d64593af1a767849d74b8328715ab2","node":"a","sent_at":1817028180000000,"started_at":1817028180000000,"ended_at":1817028240000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-992f8354a3654574","lease":300000000,"ahead":false}]}',NULL);
INSERT INTO "jobnet_jobs" VALUES('1a70f4ef90053b8774f3','post','finished','{"at":1817028240000000,"tried":true,"attempts":[{"id":"b488a5d5a717e4ecc13cf346670db117","node":"a","sent_at":1817028180000000,"started_at":1817028180000000,"ended_at":1817028240000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-992f8354a3654574","lease":300000000,"ahead":false}]}',NULL);
INSERT INTO "jobnet_jobs" VALUES('1a70f4ef90053b8774ef','report','error','{"at":1817028300000000,"tried":true,"attempts":[{"id":"1a248e081446b3419a1b772541275b1c","node":"a","sent_at":1817028240000000,"started_at":1817028240000000,"ended_at":1817028300000000,"state":"error","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-992f8354a3654574","lease":300000000,"ahead":false}]}',NULL);
INSERT INTO "jobnet_jobs" VALUES('1a70f4ef90053b8774f3','report','error','{"at":1817028300000000,"tried":true,"attempts":[{"id":"a3d3bbf249a75d6669e44290f26d4d0c","node":"a","sent_at":1817028240000000,"started_at":1817028240000000,"ended_at":1817028300000000,"state":"error","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-992f8354a3654574","lease":300000000,"ahead":false}]}',NULL);
INSERT INTO "jobnet_jobs" VALUES('1a70f4ef90053b8774f0','post','unknown','{"at":1817028360000000,"tried":true,"attempts":[{"id":"ab69c5d17bd4d9caa018863844dc7a17","node":"a","sent_at":1817028300000000,"started_at":1817028300000000,"ended_at":1817028360000000,"state":"unknown","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-992f8354a3654574","lease":300000000,"ahead":false}]}',NULL);
INSERT INTO "jobnet_jobs" VALUES('1a70f4ef90053b8774f4','post','unknown','{"at":1817028360000000,"tried":true,"attempts":[{"id":"9ebb55b366f33eac0e601af98008069a","node":"a","sent_at":1817028300000000,"started_at":1817028300000000,"ended_at":1817028360000000,"state":"unknown","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-992f8354a3654574","lease":300000000,"ahead":false}]}',NULL);
INSERT INTO "jobnet_jobs" VALUES('1a70f4ef90053b8774f0','report','error','{"at":1817028360000000,"detail":"Job post ended unknown.","inherited":true,"attempts":[]}',NULL);
INSERT INTO "jobnet_jobs" VALUES('1a70f4ef90053b8774f4','report','error','{"at":1817028360000000,"detail":"Job post ended unknown.","inherited":true,"attempts":[]}',NULL);
INSERT INTO "jobnet_jobs" VALUES('1a711744a00646725db9','post','error','{"at":1817064060000000,"tried":true,"attempts":[{"id":"418532f27f6272b54d9f8fc046306c55","node":"a","sent_at":1817064000000000,"started_at":1817064000000000,"ended_at":1817064060000000,"state":"error","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-992f8354a3654574","lease":300000000,"ahead":false}]}',NULL);
INSERT INTO "jobnet_jobs" VALUES('1a711744a00646725dba','post','finished','{"at":1817064060000000,"tried":true,"attempts":[{"id":"f7f477feaef782050e92e574101fa18e","node":"a","sent_at":1817064000000000,"started_at":1817064000000000,"ended_at":1817064060000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-992f8354a3654574","lease":300000000,"ahead":false}]}',NULL);
INSERT INTO "jobnet_jobs" VALUES('1a711744a00646725dbb','post','error','{"at":1817064060000000,"tried":true,"attempts":[{"id":"df7a1b45f0876ae942ae1ca4acdae585","node":"a","sent_at":1817064000000000,"started_at":1817064000000000,"ended_at":1817064060000000,"state":"error","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-992f8354a3654574","lease":300000000,"ahead":false}]}',NULL);
INSERT INTO "jobnet_jobs" VALUES('1a711744a00646725dbc','post','finished','{"at":1817064060000000,"tried":true,"attempts":[{"id":"87ba60b15172f96cf3dffc0036d35cea","node":"a","sent_at":1817064000000000,"started_at":1817064000000000,"ended_at":1817064060000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-992f8354a3654574","lease":300000000,"ahead":false}]}',NULL);
INSERT INTO "jobnet_jobs" VALUES('1a711744a00646725dbe','post','unknown','{"at":1817064060000000,"tried":true,"attempts":[{"id":"375a961b415d1a3db680177319302db2","node":"a","sent_at":1817064000000000,"started_at":1817064000000000,"ended_at":1817064060000000,"state":"unknown","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-992f8354a3654574","lease":300000000,"ahead":false}]}',NULL);
INSERT INTO "jobnet_jobs" VALUES('1a711744a00646725dbf','post','error','{"at":1817064060000000,"tried":true,"attempts":[{"id":"f444fc685472c3d47966469026603694","node":"a","sent_at":1817064000000000,"started_at":1817064000000000,"ended_at":1817064060000000,"state":"error","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-992f8354a3654574","lease":300000000,"ahead":false}]}',NULL);
INSERT INTO "jobnet_jobs" VALUES('1a711744a00646725db9','report','error','{"at":1817064060000000,"detail":"Job post ended error.","inherited":true,"attempts":[]}',NULL);
INSERT INTO "jobnet_jobs" VALUES('1a711744a00646725dba','report','error','{"at":1817064120000000,"tried":true,"attempts":[{"id":"1f6e20c0a62190e009e49cb9e8af32f9","node":"a","sent_at":1817064060000000,"started_at":1817064060000000,"ended_at":1817064120000000,"state":"error","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-992f8354a3654574","lease":300000000,"ahead":false}]}',NULL);
INSERT INTO "jobnet_jobs" VALUES('1a711744a00646725dbe','report','error','{"at":1817064060000000,"detail":"Job post ended unknown.","inherited":true,"attempts":[]}',NULL);
INSERT INTO "jobnet_jobs" VALUES('1a711744a00646725dbf','report','error','{"at":1817064060000000,"detail":"Job post ended error.","inherited":true,"attempts":[]}',NULL);
INSERT INTO "jobnet_jobs" VALUES('1a712f4cf80446564a90','post','finished','{"at":1817089260000000,"tried":true,"attempts":[{"id":"13463ffa7bfce3a06f2288be16ec68e6","node":"a","sent_at":1817089200000000,"started_at":1817089200000000,"ended_at":1817089260000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-992f8354a3654574","lease":300000000,"ahead":false}]}',NULL);
INSERT INTO "jobnet_jobs" VALUES('1a712f4cf80446564a91','post','error','{"at":1817089260000000,"tried":true,"attempts":[{"id":"6d814e0075823ab0b8507c972bf74984","node":"a","sent_at":1817089200000000,"started_at":1817089200000000,"ended_at":1817089260000000,"state":"error","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-992f8354a3654574","lease":300000000,"ahead":false}]}',NULL);
INSERT INTO "jobnet_jobs" VALUES('1a7132bbe0021edbd8b0','post','finished','{"at":1817092860000000,"tried":true,"attempts":[{"id":"9f1c497fdf8e728902612596d6165c9c","node":"a","sent_at":1817092800000000,"started_at":1817092800000000,"ended_at":1817092860000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-992f8354a3654574","lease":300000000,"ahead":false}]}',NULL);
INSERT INTO "jobnet_jobs" VALUES('1a714755500024a83f3c','post','finished','{"at":1817114460000000,"tried":true,"attempts":[{"id":"f5a455050d760c48d6ae35ca4774f1b7","node":"a","sent_at":1817114400000000,"started_at":1817114400000000,"ended_at":1817114460000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-992f8354a3654574","lease":300000000,"ahead":false}]}',NULL);
INSERT INTO "jobnet_jobs" VALUES('1a7169aa6000abeadc26','post','finished','{"at":1817150460000000,"tried":true,"attempts":[{"id":"428762948c6a8e027f203f90af70fa0f","node":"a","sent_at":1817150400000000,"started_at":1817150400000000,"ended_at":1817150460000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-992f8354a3654574","lease":300000000,"ahead":false}]}',NULL);
INSERT INTO "jobnet_jobs" VALUES('1a7169aa6000abeadc2a','post','finished','{"at":1817150460000000,"tried":true,"attempts":[{"id":"c77eb0d18f2b9f4a2d82d09ffab3bbb1","node":"a","sent_at":1817150400000000,"started_at":1817150400000000,"ended_at":1817150460000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-992f8354a3654574","lease":300000000,"ahead":false}]}',NULL);
INSERT INTO "jobnet_jobs" VALUES('1a7169aa6000abeadc2a','report','finished','{"at":1817150520000000,"tried":true,"attempts":[{"id":"08ec1d4a2f99628aaece01646b8c4e54","node":"a","sent_at":1817150460000000,"started_at":1817150460000000,"ended_at":1817150520000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-992f8354a3654574","lease":300000000,"ahead":false}]}',NULL);
INSERT INTO "jobnet_jobs" VALUES('1a7173f7180213ad47a6','post','finished','{"at":1817161260000000,"tried":true,"attempts":[{"id":"269b31de34ff1bcfea304d7f3380fb9a","node":"a","sent_at":1817161200000000,"started_at":1817161200000000,"ended_at":1817161260000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-992f8354a3654574","lease":300000000,"ahead":false}]}',NULL);
INSERT INTO "jobnet_jobs" VALUES('1a7173f7180213ad47a6','report','finished','{"at":1817161320000000,"tried":true,"attempts":[{"id":"4bf13f15545427efa401572d3e65949a","node":"a","sent_at":1817161260000000,"started_at":1817161260000000,"ended_at":1817161320000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-992f8354a3654574","lease":300000000,"ahead":false}]}',NULL);
INSERT INTO "jobnet_jobs" VALUES('1a7181b2b804538838a5','post','error','{"at":1817175660000000,"tried":true,"attempts":[{"id":"5b3a553076d7cb897e1d8492f0485685","node":"a","sent_at":1817175600000000,"started_at":1817175600000000,"ended_at":1817175660000000,"state":"error","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-992f8354a3654574","lease":300000000,"ahead":false}]}',NULL);
INSERT INTO "jobnet_jobs" VALUES('1a7181b2b804538838a6','post','error','{"at":1817175660000000,"tried":true,"attempts":[{"id":"c3c201c13c091e49217f8b1b4baf8256","node":"a","sent_at":1817175600000000,"started_at":1817175600000000,"ended_at":1817175660000000,"state":"error","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-992f8354a3654574","lease":300000000,"ahead":false}]}',NULL);
INSERT INTO "jobnet_jobs" VALUES('1a718521a0007c4e076a','post','error','{"at":1817179260000000,"tried":true,"attempts":[{"id":"67ef48662adeba9beb8ddf8e279617c8","node":"a","sent_at":1817179200000000,"started_at":1817179200000000,"ended_at":1817179260000000,"state":"error","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-992f8354a3654574","lease":300000000,"ahead":false}]}',NULL);
INSERT INTO "jobnet_jobs" VALUES('1a718bff7001d9ba90c3','post','finished','{"at":1817186460000000,"tried":true,"attempts":[{"id":"1373bb40111e2eaac480b786074e7fc4","node":"a","sent_at":1817186400000000,"started_at":1817186400000000,"ended_at":1817186460000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-992f8354a3654574","lease":300000000,"ahead":false}]}',NULL);
INSERT INTO "jobnet_jobs" VALUES('1a718bff7001d9ba90c4','post','finished','{"at":1817186460000000,"tried":true,"attempts":[{"id":"2161467bada2e5586e2251bcba95ede9","node":"a","sent_at":1817186400000000,"started_at":1817186400000000,"ended_at":1817186460000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-992f8354a3654574","lease":300000000,"ahead":false}]}',NULL);
INSERT INTO "jobnet_jobs" VALUES('1a71964c2803f53b660b','post','finished','{"at":1817197260000000,"tried":true,"attempts":[{"id":"58cfe5b30e515193a639708ddc6af401","node":"a","sent_at":1817197200000000,"started_at":1817197200000000,"ended_at":1817197260000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-992f8354a3654574","lease":300000000,"ahead":false}]}',NULL);
INSERT INTO "jobnet_jobs" VALUES('1a71964c28030942e324','input','listening','{"at":1817283600000000,"detail":"Waits for a run of source for 2027-08-02 to succeed.","attempts":[{"id":"2bd69d70ec32fe624ecd2ad35bc1adb5","node":null,"sent_at":1817197200000000,"started_at":1817197200000000,"ended_at":null,"state":null,"exit_code":null,"detail":null,"incarnation":"","life":"","lease":0,"ahead":false}]}',NULL);
INSERT INTO "jobnet_jobs" VALUES('1a71964c28030942e326','daily','listening','{"at":1817283600000000,"detail":"Waits for a run of source for 2027-08-02 to succeed.","attempts":[{"id":"4d3f73ca80f34769269846098850bc36","node":null,"sent_at":1817197200000000,"started_at":1817197200000000,"ended_at":null,"state":null,"exit_code":null,"detail":null,"incarnation":"","life":"","lease":0,"ahead":false}]}',NULL);
INSERT INTO "jobnet_jobs" VALUES('1a71964c28030942e326','monthly','finished','{"at":1817197200000000,"detail":"month-end is not due on 2027-08-02.","tried":true,"attempts":[{"id":"995b8ecf5d382b5ca3d4b8260a2660e7","node":null,"sent_at":1817197200000000,"started_at":1817197200000000,"ended_at":1817197200000000,"state":"finished","exit_code":null,"detail":"month-end is not due on 2027-08-02.","incarnation":"","life":"","lease":0,"ahead":false}]}',NULL);
INSERT INTO "jobnet_jobs" VALUES('1a71964c28030942e325','recent','listening','{"at":1817283600000000,"detail":"Waits for a run of source to succeed, since none did within 6h.","attempts":[{"id":"6d5080632dd8af73e709d2200ad2313c","node":null,"sent_at":1817197200000000,"started_at":1817197200000000,"ended_at":null,"state":null,"exit_code":null,"detail":null,"incarnation":"","life":"","lease":0,"ahead":false}]}',NULL);
INSERT INTO "jobnet_jobs" VALUES('1a71964c28030942e325','older','finished','{"at":1817197200000000,"tried":true,"attempts":[{"id":"fbaabc750096047ad2f9f81fc4e78ea3","node":null,"sent_at":1817197200000000,"started_at":1817197200000000,"ended_at":1817197200000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"","life":"","lease":0,"ahead":false}]}',NULL);
INSERT INTO "jobnet_jobs" VALUES('1a71964c28030942e323','post','finished','{"at":1817197260000000,"tried":true,"attempts":[{"id":"c3ca20d8d04605d4f39156a21c0f41b9","node":"a","sent_at":1817197200000000,"started_at":1817197200000000,"ended_at":1817197260000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-992f8354a3654574","lease":300000000,"ahead":false}]}',NULL);
INSERT INTO "jobnet_jobs" VALUES('1a71964c28030942e327','prepare','finished','{"at":1817197260000000,"tried":true,"attempts":[{"id":"3439e1b4ca279b46923a73f87c1f9fb1","node":"a","sent_at":1817197200000000,"started_at":1817197200000000,"ended_at":1817197260000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-992f8354a3654574","lease":300000000,"ahead":false}]}',NULL);
INSERT INTO "jobnet_jobs" VALUES('1a71964c28030942e327','approve','held','{"detail":"It waits for approval.","attempts":[]}',NULL);
INSERT INTO "jobnet_jobs" VALUES('1a7198039c046888fb15','post','finished','{"at":1817200200000000,"tried":true,"attempts":[{"id":"7b1eb687cbb5c84553c284e03f99095f","node":"a","sent_at":1817199000000000,"started_at":1817199000000000,"ended_at":1817200200000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-992f8354a3654574","lease":300000000,"ahead":false}]}',NULL);
INSERT INTO "jobnet_jobs" VALUES('1a71984cda0707b64d98','list','finished','{"at":1817199360000000,"tried":true,"attempts":[{"id":"53720dabe5be6baa6fd776d5e6cecef9","node":"a","sent_at":1817199300000000,"started_at":1817199300000000,"ended_at":1817199360000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-992f8354a3654574","lease":300000000,"ahead":false}]}','{"customers":["a","b","c","d","e","f","g","h"]}');
INSERT INTO "jobnet_jobs" VALUES('1a71984cda0707b64d98','load','nested','{"at":1817200560000000,"expansion":{"number":1,"width":8,"next":6,"revisits":false,"counts":{"finished":4,"running":2},"queued":0,"unknown":0,"declined":false,"failure":null,"failed_at":null,"too_large":false},"attempts":[{"id":"ed2c7776d2c72b3ab1c6321eef068c6a","node":null,"sent_at":1817199360000000,"started_at":1817199360000000,"ended_at":null,"state":null,"exit_code":null,"detail":null,"incarnation":"","life":"","lease":0,"ahead":false}]}',NULL);
INSERT INTO "jobnet_jobs" VALUES('1a7198039c046888fb16','post','running','{"at":1817200200000000,"attempts":[{"id":"49bd933df1431892f4e7a6dae9976001","node":"a","sent_at":1817200200000000,"started_at":1817200200000000,"ended_at":null,"state":null,"exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-992f8354a3654574","lease":300000000,"ahead":false}]}',NULL);
CREATE TABLE jobnet_known_files (
	trigger_id BIGINT NOT NULL, 
	digest TEXT NOT NULL, 
	topic TEXT NOT NULL, 
	node TEXT NOT NULL, 
	gone_at BIGINT, 
	PRIMARY KEY (trigger_id, digest)
);
INSERT INTO "jobnet_known_files" VALUES(2230113986720557374,'ee60232b2370cadfaae05abb97485094','file::/in/*.csv','a',NULL);
CREATE TABLE jobnet_node_settings (
	name TEXT NOT NULL, 
	flags TEXT NOT NULL, 
	drained BOOLEAN NOT NULL, 
	PRIMARY KEY (name)
);
CREATE TABLE jobnet_nodes (
	name TEXT NOT NULL, 
	state TEXT NOT NULL, 
	incarnation TEXT NOT NULL, 
	flags TEXT NOT NULL, 
	since BIGINT NOT NULL, 
	hosted INTEGER NOT NULL, 
	running INTEGER NOT NULL, 
	queued INTEGER NOT NULL, 
	PRIMARY KEY (name)
);
INSERT INTO "jobnet_nodes" VALUES('a','up','folder.1.random','{"jobnets":40,"jobs":"20"}',1816840800000000,2,3,0);
CREATE TABLE jobnet_outcomes (
	tenant TEXT NOT NULL, 
	jobnet TEXT NOT NULL, 
	state TEXT NOT NULL, 
	count BIGINT NOT NULL, 
	ended_at BIGINT NOT NULL, 
	duration BIGINT, 
	PRIMARY KEY (tenant, jobnet, state)
);
INSERT INTO "jobnet_outcomes" VALUES('default','once','finished',2,1817028120000000,120000000);
INSERT INTO "jobnet_outcomes" VALUES('default','once-locked','finished',2,1817028120000000,120000000);
INSERT INTO "jobnet_outcomes" VALUES('default','once','error',6,1817028360000000,60000000);
INSERT INTO "jobnet_outcomes" VALUES('default','once-locked','error',6,1817028360000000,60000000);
INSERT INTO "jobnet_outcomes" VALUES('default','ordered-locked','finished',5,1817150460000000,60000000);
INSERT INTO "jobnet_outcomes" VALUES('default','ordered-pruned','error',1,1816891260000000,60000000);
INSERT INTO "jobnet_outcomes" VALUES('default','ordered-waived','error',2,1817064060000000,60000000);
INSERT INTO "jobnet_outcomes" VALUES('default','ordered-failed','finished',2,1816977720000000,120000000);
INSERT INTO "jobnet_outcomes" VALUES('default','ordered-half-done','finished',2,1816977720000000,120000000);
INSERT INTO "jobnet_outcomes" VALUES('default','ordered-paused','finished',2,1816977720000000,120000000);
INSERT INTO "jobnet_outcomes" VALUES('default','ordered-unknown','finished',2,1816977720000000,120000000);
INSERT INTO "jobnet_outcomes" VALUES('default','source','finished',3,1817092860000000,60000000);
INSERT INTO "jobnet_outcomes" VALUES('default','ordered-locked','error',2,1817064060000000,60000000);
INSERT INTO "jobnet_outcomes" VALUES('default','ordered-waived','finished',2,1817150520000000,120000000);
INSERT INTO "jobnet_outcomes" VALUES('default','closing','finished',2,1817089260000000,60000000);
INSERT INTO "jobnet_outcomes" VALUES('default','opening','finished',1,1817002860000000,60000000);
INSERT INTO "jobnet_outcomes" VALUES('default','month-end','finished',1,1817006460000000,60000000);
INSERT INTO "jobnet_outcomes" VALUES('default','files','finished',1,1817028060000000,60000000);
INSERT INTO "jobnet_outcomes" VALUES('default','overridden','skipped',1,1817056800000000,NULL);
INSERT INTO "jobnet_outcomes" VALUES('default','ordered-failed','error',1,1817064060000000,60000000);
INSERT INTO "jobnet_outcomes" VALUES('default','ordered-unknown','error',1,1817064060000000,60000000);
INSERT INTO "jobnet_outcomes" VALUES('default','ordered-half-done','error',1,1817064120000000,120000000);
INSERT INTO "jobnet_outcomes" VALUES('default','opening','error',2,1817175660000000,60000000);
INSERT INTO "jobnet_outcomes" VALUES('default','scheduled','finished',3,1817186460000000,60000000);
INSERT INTO "jobnet_outcomes" VALUES('default','overridden','finished',1,1817161320000000,120000000);
INSERT INTO "jobnet_outcomes" VALUES('default','closing','error',1,1817175660000000,60000000);
INSERT INTO "jobnet_outcomes" VALUES('default','source','error',1,1817179260000000,60000000);
INSERT INTO "jobnet_outcomes" VALUES('default','once-twice-a-day','finished',1,1817197260000000,60000000);
INSERT INTO "jobnet_outcomes" VALUES('default','any-locked','finished',1,1817197260000000,60000000);
INSERT INTO "jobnet_outcomes" VALUES('default','backfilled','finished',1,1817200200000000,1200000000);
CREATE TABLE jobnet_outputs (
	run_id TEXT NOT NULL, 
	attempt TEXT NOT NULL, 
	text TEXT NOT NULL, 
	size BIGINT NOT NULL, 
	PRIMARY KEY (run_id, attempt)
);
CREATE TABLE jobnet_overrides (
	id TEXT NOT NULL, 
	tenant TEXT NOT NULL, 
	jobnet TEXT NOT NULL, 
	business_date TEXT NOT NULL, 
	due_at BIGINT, 
	record TEXT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "jobnet_overrides" VALUES('1a70f4ef90053b8774f5','default','overridden','2027-07-31',NULL,'{"effect":"skip","trigger":null,"at":null,"who":"operator","given_at":1817028000000000,"comment":"Bank strike","job":null,"lock":"*","to":null,"firings":[],"made":false,"cleared":false}');
INSERT INTO "jobnet_overrides" VALUES('1a70f4ef90053b8774f6','default','overridden','2027-08-01',NULL,'{"effect":"move","trigger":null,"at":null,"who":"operator","given_at":1817028000000000,"comment":null,"job":null,"lock":"*","to":1817161200000000,"firings":[[1817143200000000,"night"]],"made":true,"cleared":false}');
INSERT INTO "jobnet_overrides" VALUES('1a71964c28030942e31a','default','overridden','2027-08-02',1817229600000000,'{"effect":"skip","trigger":null,"at":null,"who":"operator","given_at":1817197200000000,"comment":null,"job":null,"lock":"*","to":null,"firings":[],"made":false,"cleared":false}');
INSERT INTO "jobnet_overrides" VALUES('1a71964c28030942e31b','default','overridden','2027-08-03',1817334000000000,'{"effect":"move","trigger":null,"at":null,"who":"operator","given_at":1817197200000000,"comment":null,"job":null,"lock":"*","to":1817334000000000,"firings":[[1817316000000000,"night"]],"made":false,"cleared":false}');
INSERT INTO "jobnet_overrides" VALUES('1a71964c28030942e31c','default','overridden','2027-08-04',NULL,'{"effect":"hold","trigger":null,"at":null,"who":"operator","given_at":1817197200000000,"comment":null,"job":"report","lock":"*","to":null,"firings":[],"made":false,"cleared":false}');
INSERT INTO "jobnet_overrides" VALUES('1a71964c28030942e31d','default','overridden','2027-08-05',NULL,'{"effect":"bypass","trigger":null,"at":null,"who":"operator","given_at":1817197200000000,"comment":null,"job":"post","lock":"*","to":null,"firings":[],"made":false,"cleared":false}');
CREATE TABLE jobnet_pruned (
	run_id TEXT NOT NULL, 
	PRIMARY KEY (run_id)
);
CREATE TABLE jobnet_rate_uses (
	until BIGINT NOT NULL, 
	attempt TEXT NOT NULL, 
	resource TEXT NOT NULL, 
	tenant TEXT NOT NULL, 
	PRIMARY KEY (until, attempt, resource)
);
CREATE TABLE "jobnet_runs" (
	id TEXT NOT NULL, 
	tenant TEXT NOT NULL, 
	jobnet TEXT NOT NULL, 
	version BIGINT NOT NULL, 
	scheduled_at BIGINT NOT NULL, 
	business_date TEXT NOT NULL, 
	params TEXT, 
	"trigger" TEXT, 
	trigger_id BIGINT, 
	"key" TEXT, 
	state TEXT NOT NULL, 
	reason TEXT, 
	detail TEXT, 
	not_before BIGINT, 
	deadline BIGINT, 
	started_at BIGINT, 
	ended_at BIGINT, 
	node TEXT, 
	hosted BOOLEAN NOT NULL, 
	rerun BOOLEAN NOT NULL, 
	suspended BOOLEAN NOT NULL, 
	cancelling BOOLEAN NOT NULL, 
	late TEXT, 
	stands_for BIGINT NOT NULL, 
	waited_for TEXT, 
	who TEXT, 
	origin TEXT NOT NULL, again BOOLEAN, announced BOOLEAN, backfill TEXT, max_parallel INTEGER, deadline_left BIGINT, lock TEXT, debounce TEXT, moved_from BIGINT, schedule TEXT, traceparent TEXT, plan_by_time BOOLEAN DEFAULT 0 NOT NULL, cancelled_twice BOOLEAN, has_held BOOLEAN, overrides TEXT, failed_job TEXT, 
	PRIMARY KEY (id), 
	CONSTRAINT jobnet_runs_origin CHECK (origin IN ('firing', 'submission', 'backfill')), 
	CONSTRAINT jobnet_runs_state CHECK (state IN ('new', 'waiting', 'running', 'held', 'finished', 'warning', 'error', 'cancelled', 'skipped', 'missed')), 
	CONSTRAINT jobnet_runs_ended CHECK ((ended_at IS NULL) = (state IN ('new', 'waiting', 'running', 'held')))
);
INSERT INTO "jobnet_runs" VALUES('1a70c4dee003e3a068eb','default','ordered-failed',2230113986720557343,1816977600000000,'2027-07-30',NULL,'night',2230113986720557344,'firing:night:1816977600000000','finished',NULL,NULL,NULL,NULL,1816977600000000,1816977720000000,'a',0,0,0,0,NULL,1,NULL,NULL,'firing',0,1,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,0,NULL,NULL);
INSERT INTO "jobnet_runs" VALUES('1a70c4dee003e3a068ec','default','ordered-half-done',2230113986720557345,1816977600000000,'2027-07-30',NULL,'night',2230113986720557346,'firing:night:1816977600000000','finished',NULL,NULL,NULL,NULL,1816977600000000,1816977720000000,'a',0,0,0,0,NULL,1,NULL,NULL,'firing',0,1,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,0,NULL,NULL);
INSERT INTO "jobnet_runs" VALUES('1a70c4dee003e3a068ed','default','ordered-locked',2230113986720557355,1816977600000000,'2027-07-30',NULL,'a',2230113986720557356,'firing:a:1816977600000000','error',NULL,NULL,NULL,NULL,1816977600000000,1816977660000000,'a',0,0,0,0,NULL,1,NULL,NULL,'firing',0,0,NULL,NULL,NULL,'customer=a',NULL,NULL,NULL,NULL,0,0,0,NULL,'post');
INSERT INTO "jobnet_runs" VALUES('1a70c4dee003e3a068ee','default','ordered-locked',2230113986720557355,1816977600000000,'2027-07-30',NULL,'b',2230113986720557357,'firing:b:1816977600000000','finished',NULL,NULL,NULL,NULL,1816977600000000,1816977660000000,'a',0,0,0,0,NULL,1,NULL,NULL,'firing',0,1,NULL,NULL,NULL,'customer=b',NULL,NULL,NULL,NULL,0,0,0,NULL,NULL);
INSERT INTO "jobnet_runs" VALUES('1a70c4dee003e3a068ef','default','ordered-paused',2230113986720557353,1816977600000000,'2027-07-30',NULL,'night',2230113986720557354,'firing:night:1816977600000000','finished',NULL,NULL,NULL,NULL,1816977600000000,1816977720000000,'a',0,0,0,0,NULL,1,NULL,NULL,'firing',0,1,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,0,NULL,NULL);
INSERT INTO "jobnet_runs" VALUES('1a70c4dee003e3a068f0','default','ordered-pruned',2230113986720557349,1816977600000000,'2027-07-30',NULL,'night',2230113986720557350,'firing:night:1816977600000000','waiting',NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,0,0,NULL,1,NULL,NULL,'firing',0,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,0,NULL,NULL);
INSERT INTO "jobnet_runs" VALUES('1a70c4dee003e3a068f1','default','ordered-unknown',2230113986720557347,1816977600000000,'2027-07-30',NULL,'night',2230113986720557348,'firing:night:1816977600000000','finished',NULL,NULL,NULL,NULL,1816977600000000,1816977720000000,'a',0,0,0,0,NULL,1,NULL,NULL,'firing',0,1,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,0,NULL,NULL);
INSERT INTO "jobnet_runs" VALUES('1a70c4dee003e3a068f2','default','ordered-waived',2230113986720557351,1816977600000000,'2027-07-30',NULL,'night',2230113986720557352,'firing:night:1816977600000000','finished',NULL,NULL,NULL,NULL,1816977600000000,1816977720000000,'a',0,0,0,0,NULL,1,NULL,NULL,'firing',0,1,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,0,NULL,NULL);
INSERT INTO "jobnet_runs" VALUES('1a70dce73803faed8056','default','closing',2230113986720557379,1817002800000000,'2027-07-31',NULL,'dawn',2230113986720557380,'firing:dawn:1817002800000000','finished',NULL,NULL,NULL,NULL,1817002800000000,1817002860000000,'a',0,0,0,0,NULL,1,NULL,NULL,'firing',0,1,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,0,NULL,NULL);
INSERT INTO "jobnet_runs" VALUES('1a70dce73803faed8057','default','opening',2230113986720557377,1817002800000000,'2027-07-31',NULL,'dawn',2230113986720557378,'firing:dawn:1817002800000000','finished',NULL,NULL,NULL,NULL,1817002800000000,1817002860000000,'a',0,0,0,0,NULL,1,NULL,NULL,'firing',0,1,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,0,NULL,NULL);
INSERT INTO "jobnet_runs" VALUES('1a70e05620005ad9c2eb','default','month-end',2230113986720557360,1817006400000000,'2027-07-31',NULL,'last',2230113986720557361,'firing:last:1817006400000000','finished',NULL,NULL,NULL,NULL,1817006400000000,1817006460000000,'a',0,0,0,0,NULL,1,NULL,NULL,'firing',0,1,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,0,NULL,NULL);
INSERT INTO "jobnet_runs" VALUES('1a70e05620005ad9c2ec','default','source',2230113986720557358,1817006400000000,'2027-07-31',NULL,'morning',2230113986720557359,'firing:morning:1817006400000000','finished',NULL,NULL,NULL,NULL,1817006400000000,1817006460000000,'a',0,0,0,0,NULL,1,NULL,NULL,'firing',0,1,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,0,NULL,NULL);
INSERT INTO "jobnet_runs" VALUES('1a70f4ef90053b8774ed','default','once',2230113986720557338,1817028000000000,'2027-07-20',NULL,NULL,NULL,NULL,'finished',NULL,NULL,NULL,NULL,1817028000000000,1817028120000000,'a',0,0,0,0,NULL,1,NULL,'operator','submission',0,1,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,0,NULL,NULL);
INSERT INTO "jobnet_runs" VALUES('1a70f4ef90053b8774ee','default','once',2230113986720557338,1817028000000000,'2027-07-21',NULL,NULL,NULL,NULL,'error',NULL,NULL,NULL,NULL,1817028120000000,1817028180000000,'a',0,0,0,0,NULL,1,'overlap','operator','submission',0,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,0,NULL,'post');
INSERT INTO "jobnet_runs" VALUES('1a70f4ef90053b8774ef','default','once',2230113986720557338,1817028000000000,'2027-07-22',NULL,NULL,NULL,NULL,'error',NULL,NULL,NULL,NULL,1817028180000000,1817028300000000,'a',0,0,0,0,NULL,1,'overlap','operator','submission',0,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,0,NULL,'report');
INSERT INTO "jobnet_runs" VALUES('1a70f4ef90053b8774f0','default','once',2230113986720557338,1817028000000000,'2027-07-23',NULL,NULL,NULL,NULL,'error',NULL,NULL,NULL,NULL,1817028300000000,1817028360000000,'a',0,0,0,0,NULL,1,'overlap','operator','submission',0,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,0,NULL,'post');
INSERT INTO "jobnet_runs" VALUES('1a70f4ef90053b8774f1','default','once-locked',2230113986720557339,1817028000000000,'2027-07-20',NULL,NULL,NULL,NULL,'finished',NULL,NULL,NULL,NULL,1817028000000000,1817028120000000,'a',0,0,0,0,NULL,1,NULL,'operator','submission',0,1,NULL,NULL,NULL,'customer=a',NULL,NULL,NULL,NULL,0,0,0,NULL,NULL);
INSERT INTO "jobnet_runs" VALUES('1a70f4ef90053b8774f2','default','once-locked',2230113986720557339,1817028000000000,'2027-07-21',NULL,NULL,NULL,NULL,'error',NULL,NULL,NULL,NULL,1817028120000000,1817028180000000,'a',0,0,0,0,NULL,1,'overlap','operator','submission',0,0,NULL,NULL,NULL,'customer=a',NULL,NULL,NULL,NULL,0,0,0,NULL,'post');
INSERT INTO "jobnet_runs" VALUES('1a70f4ef90053b8774f3','default','once-locked',2230113986720557339,1817028000000000,'2027-07-22',NULL,NULL,NULL,NULL,'error',NULL,NULL,NULL,NULL,1817028180000000,1817028300000000,'a',0,0,0,0,NULL,1,'overlap','operator','submission',0,0,NULL,NULL,NULL,'customer=a',NULL,NULL,NULL,NULL,0,0,0,NULL,'report');
INSERT INTO "jobnet_runs" VALUES('1a70f4ef90053b8774f4','default','once-locked',2230113986720557339,1817028000000000,'2027-07-23',NULL,NULL,NULL,NULL,'error',NULL,NULL,NULL,NULL,1817028300000000,1817028360000000,'a',0,0,0,0,NULL,1,'overlap','operator','submission',0,0,NULL,NULL,NULL,'customer=a',NULL,NULL,NULL,NULL,0,0,0,NULL,'post');
INSERT INTO "jobnet_runs" VALUES('1a70f4ef9000d5f9aafa','default','files',2230113986720557373,1817028000000000,'2027-07-31','{"file":"/in/old.csv"}','arrival',2230113986720557374,'trigger:2230113986720557374:set-1','finished',NULL,NULL,NULL,NULL,1817028000000000,1817028060000000,'a',0,0,0,0,NULL,1,NULL,NULL,'firing',0,1,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,0,NULL,NULL);
INSERT INTO "jobnet_runs" VALUES('1a711066d006ed2e3bb0','default','overridden',2230113986720557367,1817056800000000,'2027-07-31',NULL,'night',2230113986720557368,'firing:night:1817056800000000','skipped','operator','Skipped by operator (Bank strike).',NULL,NULL,NULL,1817056800000000,NULL,0,0,0,0,NULL,1,NULL,NULL,'firing',0,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,0,NULL,NULL);
INSERT INTO "jobnet_runs" VALUES('1a711744a00646725db9','default','ordered-failed',2230113986720557343,1817064000000000,'2027-07-31',NULL,'night',2230113986720557344,'firing:night:1817064000000000','error',NULL,NULL,NULL,NULL,1817064000000000,1817064060000000,'a',0,0,0,0,NULL,1,NULL,NULL,'firing',0,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,0,NULL,'post');
INSERT INTO "jobnet_runs" VALUES('1a711744a00646725dba','default','ordered-half-done',2230113986720557345,1817064000000000,'2027-07-31',NULL,'night',2230113986720557346,'firing:night:1817064000000000','error',NULL,NULL,NULL,NULL,1817064000000000,1817064120000000,'a',0,0,0,0,NULL,1,NULL,NULL,'firing',0,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,0,NULL,'report');
INSERT INTO "jobnet_runs" VALUES('1a711744a00646725dbb','default','ordered-locked',2230113986720557355,1817064000000000,'2027-07-31',NULL,'a',2230113986720557356,'firing:a:1817064000000000','error',NULL,NULL,NULL,NULL,1817064000000000,1817064060000000,'a',0,0,0,0,NULL,1,NULL,NULL,'firing',0,0,NULL,NULL,NULL,'customer=a',NULL,NULL,NULL,NULL,0,0,0,NULL,'post');
INSERT INTO "jobnet_runs" VALUES('1a711744a00646725dbc','default','ordered-locked',2230113986720557355,1817064000000000,'2027-07-31',NULL,'b',2230113986720557357,'firing:b:1817064000000000','finished',NULL,NULL,NULL,NULL,1817064000000000,1817064060000000,'a',0,0,0,0,NULL,1,NULL,NULL,'firing',0,1,NULL,NULL,NULL,'customer=b',NULL,NULL,NULL,NULL,0,0,0,NULL,NULL);
INSERT INTO "jobnet_runs" VALUES('1a711744a00646725dbd','default','ordered-pruned',2230113986720557349,1817064000000000,'2027-07-31',NULL,'night',2230113986720557350,'firing:night:1817064000000000','waiting',NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,0,0,NULL,1,NULL,NULL,'firing',0,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,0,NULL,NULL);
INSERT INTO "jobnet_runs" VALUES('1a711744a00646725dbe','default','ordered-unknown',2230113986720557347,1817064000000000,'2027-07-31',NULL,'night',2230113986720557348,'firing:night:1817064000000000','error',NULL,NULL,NULL,NULL,1817064000000000,1817064060000000,'a',0,0,0,0,NULL,1,NULL,NULL,'firing',0,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,0,NULL,'post');
INSERT INTO "jobnet_runs" VALUES('1a711744a00646725dbf','default','ordered-waived',2230113986720557351,1817064000000000,'2027-07-31',NULL,'night',2230113986720557352,'firing:night:1817064000000000','error',NULL,NULL,NULL,NULL,1817064000000000,1817064060000000,'a',0,0,0,0,NULL,1,NULL,NULL,'firing',0,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,0,NULL,'post');
INSERT INTO "jobnet_runs" VALUES('1a712f4cf80446564a90','default','closing',2230113986720557379,1817089200000000,'2027-08-01',NULL,'dawn',2230113986720557380,'firing:dawn:1817089200000000','finished',NULL,NULL,NULL,NULL,1817089200000000,1817089260000000,'a',0,0,0,0,NULL,1,NULL,NULL,'firing',0,1,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,0,NULL,NULL);
INSERT INTO "jobnet_runs" VALUES('1a712f4cf80446564a91','default','opening',2230113986720557377,1817089200000000,'2027-08-01',NULL,'dawn',2230113986720557378,'firing:dawn:1817089200000000','error',NULL,NULL,NULL,NULL,1817089200000000,1817089260000000,'a',0,0,0,0,NULL,1,NULL,NULL,'firing',0,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,0,NULL,'post');
INSERT INTO "jobnet_runs" VALUES('1a7132bbe0021edbd8b0','default','source',2230113986720557358,1817092800000000,'2027-08-01',NULL,'morning',2230113986720557359,'firing:morning:1817092800000000','finished',NULL,NULL,NULL,NULL,1817092800000000,1817092860000000,'a',0,0,0,0,NULL,1,NULL,NULL,'firing',0,1,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,0,NULL,NULL);
INSERT INTO "jobnet_runs" VALUES('1a714755500024a83f3c','default','scheduled',2230113986720557371,1817114400000000,'2027-08-01',NULL,'twice',4282531875640738016,'firing:twice:1817114400000000','finished',NULL,NULL,NULL,NULL,1817114400000000,1817114460000000,'a',0,0,0,0,NULL,1,NULL,NULL,'firing',0,1,NULL,NULL,NULL,'customer=c',NULL,NULL,'{"every":"20h","count":2,"params":{"customer":"c"},"timezone":"Europe/Paris"}',NULL,0,0,0,NULL,NULL);
INSERT INTO "jobnet_runs" VALUES('1a7169aa6000abeadc23','default','ordered-failed',2230113986720557343,1817150400000000,'2027-08-01',NULL,'night',2230113986720557344,'firing:night:1817150400000000','waiting',NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,0,0,NULL,1,NULL,NULL,'firing',0,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,0,NULL,NULL);
INSERT INTO "jobnet_runs" VALUES('1a7169aa6000abeadc24','default','ordered-half-done',2230113986720557345,1817150400000000,'2027-08-01',NULL,'night',2230113986720557346,'firing:night:1817150400000000','waiting',NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,0,0,NULL,1,NULL,NULL,'firing',0,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,0,NULL,NULL);
INSERT INTO "jobnet_runs" VALUES('1a7169aa6000abeadc25','default','ordered-locked',2230113986720557355,1817150400000000,'2027-08-01',NULL,'a',2230113986720557356,'firing:a:1817150400000000','waiting',NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,0,0,NULL,1,NULL,NULL,'firing',0,0,NULL,NULL,NULL,'customer=a',NULL,NULL,NULL,NULL,0,0,0,NULL,NULL);
INSERT INTO "jobnet_runs" VALUES('1a7169aa6000abeadc26','default','ordered-locked',2230113986720557355,1817150400000000,'2027-08-01',NULL,'b',2230113986720557357,'firing:b:1817150400000000','finished',NULL,NULL,NULL,NULL,1817150400000000,1817150460000000,'a',0,0,0,0,NULL,1,NULL,NULL,'firing',0,1,NULL,NULL,NULL,'customer=b',NULL,NULL,NULL,NULL,0,0,0,NULL,NULL);
INSERT INTO "jobnet_runs" VALUES('1a7169aa6000abeadc27','default','ordered-paused',2230113986720557353,1817150400000000,'2027-08-01',NULL,'night',2230113986720557354,'firing:night:1817150400000000','waiting',NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,0,0,NULL,1,NULL,NULL,'firing',0,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,0,NULL,NULL);
INSERT INTO "jobnet_runs" VALUES('1a7169aa6000abeadc28','default','ordered-pruned',2230113986720557349,1817150400000000,'2027-08-01',NULL,'night',2230113986720557350,'firing:night:1817150400000000','waiting',NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,0,0,NULL,1,NULL,NULL,'firing',0,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,0,NULL,NULL);
INSERT INTO "jobnet_runs" VALUES('1a7169aa6000abeadc29','default','ordered-unknown',2230113986720557347,1817150400000000,'2027-08-01',NULL,'night',2230113986720557348,'firing:night:1817150400000000','waiting',NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,0,0,NULL,1,NULL,NULL,'firing',0,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,0,NULL,NULL);
INSERT INTO "jobnet_runs" VALUES('1a7169aa6000abeadc2a','default','ordered-waived',2230113986720557351,1817150400000000,'2027-08-01',NULL,'night',2230113986720557352,'firing:night:1817150400000000','finished',NULL,NULL,NULL,NULL,1817150400000000,1817150520000000,'a',0,0,0,0,NULL,1,NULL,NULL,'firing',0,1,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,0,NULL,NULL);
INSERT INTO "jobnet_runs" VALUES('1a7173f7180213ad47a6','default','overridden',2230113986720557367,1817161200000000,'2027-08-01',NULL,'night',2230113986720557368,'firing:night:1817143200000000','finished',NULL,NULL,1817161200000000,NULL,1817161200000000,1817161320000000,'a',0,0,0,0,NULL,1,NULL,NULL,'firing',0,1,NULL,NULL,NULL,NULL,NULL,1817143200000000,NULL,NULL,0,0,0,NULL,NULL);
INSERT INTO "jobnet_runs" VALUES('1a7181b2b804538838a5','default','closing',2230113986720557379,1817175600000000,'2027-08-02',NULL,'dawn',2230113986720557380,'firing:dawn:1817175600000000','error',NULL,NULL,NULL,NULL,1817175600000000,1817175660000000,'a',0,0,0,0,NULL,1,NULL,NULL,'firing',0,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,0,NULL,'post');
INSERT INTO "jobnet_runs" VALUES('1a7181b2b804538838a6','default','opening',2230113986720557377,1817175600000000,'2027-08-02',NULL,'dawn',2230113986720557378,'firing:dawn:1817175600000000','error',NULL,NULL,NULL,NULL,1817175600000000,1817175660000000,'a',0,0,0,0,NULL,1,NULL,NULL,'firing',0,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,0,NULL,'post');
INSERT INTO "jobnet_runs" VALUES('1a718521a0007c4e076a','default','source',2230113986720557358,1817179200000000,'2027-08-02',NULL,'morning',2230113986720557359,'firing:morning:1817179200000000','error',NULL,NULL,NULL,NULL,1817179200000000,1817179260000000,'a',0,0,0,0,NULL,1,NULL,NULL,'firing',0,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,0,NULL,'post');
INSERT INTO "jobnet_runs" VALUES('1a718bff7001d9ba90c3','default','scheduled',2230113986720557371,1817186400000000,'2027-08-02',NULL,'a',1649450838199797370,'firing:a:1817186400000000','finished',NULL,NULL,NULL,NULL,1817186400000000,1817186460000000,'a',0,0,0,0,NULL,1,NULL,NULL,'firing',0,1,NULL,NULL,NULL,'customer=a',NULL,NULL,'{"cron":"0 7 * * *","timezone":"Europe/London","params":{"customer":"a"}}',NULL,0,0,0,NULL,NULL);
INSERT INTO "jobnet_runs" VALUES('1a718bff7001d9ba90c4','default','scheduled',2230113986720557371,1817186400000000,'2027-08-02',NULL,'twice',4282531875640738016,'firing:twice:1817186400000000','finished',NULL,NULL,NULL,NULL,1817186400000000,1817186460000000,'a',0,0,0,0,NULL,1,NULL,NULL,'firing',0,1,NULL,NULL,NULL,'customer=c',NULL,NULL,'{"every":"20h","count":2,"params":{"customer":"c"},"timezone":"Europe/Paris"}',NULL,0,0,0,NULL,NULL);
INSERT INTO "jobnet_runs" VALUES('1a71964c2803f53b660b','default','once-twice-a-day',2230113986720557340,1817197200000000,'2027-08-02',NULL,'tries',2230113986720557341,'firing:tries:1817197200000000','finished',NULL,NULL,NULL,NULL,1817197200000000,1817197260000000,'a',0,0,0,0,NULL,1,NULL,NULL,'firing',0,1,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,0,NULL,NULL);
INSERT INTO "jobnet_runs" VALUES('1a71964c28030942e320','default','delayed',2230113986720557372,1817211600000000,'2027-08-02','{"n":"plain"}',NULL,NULL,NULL,'new','not_due','It is delayed until 2027-08-02 15:00:00 CEST.',1817211600000000,NULL,NULL,NULL,NULL,0,0,0,0,NULL,1,NULL,'operator','submission',0,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,0,NULL,NULL);
INSERT INTO "jobnet_runs" VALUES('1a71964c28030942e321','default','delayed',2230113986720557372,1817215200000000,'2027-08-02','{"n":"debounced"}',NULL,NULL,NULL,'new','not_due','It is delayed until 2027-08-02 16:00:00 CEST.',1817215200000000,NULL,NULL,NULL,NULL,0,0,0,0,NULL,1,NULL,'operator','submission',0,0,NULL,NULL,NULL,NULL,'burst',NULL,NULL,NULL,0,0,0,NULL,NULL);
INSERT INTO "jobnet_runs" VALUES('1a71964c28030942e322','default','once',2230113986720557338,1817211600000000,'2027-07-25',NULL,NULL,NULL,NULL,'new','not_due','It is delayed until 2027-08-02 15:00:00 CEST.',1817211600000000,NULL,NULL,NULL,NULL,0,0,0,0,NULL,1,NULL,'operator','submission',0,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,0,NULL,NULL);
INSERT INTO "jobnet_runs" VALUES('1a71964c28030942e323','default','any-locked',2230113986720557342,1817197200000000,'2027-08-02',NULL,NULL,NULL,NULL,'finished',NULL,NULL,NULL,NULL,1817197200000000,1817197260000000,'a',0,0,0,0,NULL,1,NULL,'operator','submission',0,1,NULL,NULL,NULL,'customer=a',NULL,NULL,NULL,NULL,0,0,0,NULL,NULL);
INSERT INTO "jobnet_runs" VALUES('1a71964c28030942e324','default','follower',2230113986720557362,1817197200000000,'2027-08-02',NULL,NULL,NULL,NULL,'running',NULL,NULL,NULL,NULL,1817197200000000,NULL,NULL,0,0,0,0,NULL,1,NULL,'operator','submission',0,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,0,NULL,NULL);
INSERT INTO "jobnet_runs" VALUES('1a71964c28030942e325','default','follower-within',2230113986720557363,1817197200000000,'2027-08-02',NULL,NULL,NULL,NULL,'running',NULL,NULL,NULL,NULL,1817197200000000,NULL,NULL,0,0,0,0,NULL,1,NULL,'operator','submission',0,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,0,NULL,NULL);
INSERT INTO "jobnet_runs" VALUES('1a71964c28030942e326','default','follower-if-due',2230113986720557364,1817197200000000,'2027-08-02',NULL,NULL,NULL,NULL,'running',NULL,NULL,NULL,NULL,1817197200000000,NULL,NULL,0,0,0,0,NULL,1,NULL,'operator','submission',0,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,0,NULL,NULL);
INSERT INTO "jobnet_runs" VALUES('1a71964c28030942e327','default','held',2230113986720557384,1817197200000000,'2027-08-02',NULL,NULL,NULL,NULL,'held',NULL,NULL,NULL,NULL,1817197200000000,NULL,'a',0,0,0,0,NULL,1,NULL,'operator','submission',0,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,1,NULL,NULL);
INSERT INTO "jobnet_runs" VALUES('1a7198039c046888fb15','default','backfilled',2230113986720557381,1816488000000000,'2027-07-25',NULL,'daily',NULL,'firing:daily:1816488000000000','finished',NULL,NULL,NULL,NULL,1817199000000000,1817200200000000,'a',0,0,0,0,NULL,1,NULL,'operator','backfill',0,1,'1a7198039c046888fb14',1,NULL,NULL,NULL,NULL,NULL,NULL,0,0,0,NULL,NULL);
INSERT INTO "jobnet_runs" VALUES('1a7198039c046888fb16','default','backfilled',2230113986720557381,1816574400000000,'2027-07-26',NULL,'daily',NULL,'firing:daily:1816574400000000','running',NULL,NULL,NULL,NULL,1817200200000000,NULL,'a',1,0,0,0,NULL,1,'overlap','operator','backfill',0,0,'1a7198039c046888fb14',1,NULL,NULL,NULL,NULL,NULL,NULL,0,0,0,NULL,NULL);
INSERT INTO "jobnet_runs" VALUES('1a7198039c046888fb17','default','backfilled',2230113986720557381,1816660800000000,'2027-07-27',NULL,'daily',NULL,'firing:daily:1816660800000000','waiting',NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,0,0,NULL,1,NULL,'operator','backfill',0,0,'1a7198039c046888fb14',1,NULL,NULL,NULL,NULL,NULL,NULL,0,0,0,NULL,NULL);
INSERT INTO "jobnet_runs" VALUES('1a71984cda0707b64d98','default','fanned',2230113986720557383,1817199300000000,'2027-08-02',NULL,NULL,NULL,NULL,'running',NULL,NULL,NULL,NULL,1817199300000000,NULL,'a',1,0,0,0,NULL,1,NULL,'operator','submission',0,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,0,NULL,NULL);
CREATE TABLE jobnet_schema (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT jobnet_schema_pkc PRIMARY KEY (version_num)
);
INSERT INTO "jobnet_schema" VALUES('0002');
CREATE TABLE jobnet_sessions (
	digest TEXT NOT NULL, 
	token_id TEXT NOT NULL, 
	until BIGINT NOT NULL, 
	PRIMARY KEY (digest)
);
INSERT INTO "jobnet_sessions" VALUES('6f5ca49c03b66bce6b0dff47454e92998e131ea295a19763ba9d98cc3d5e2f4b','admin-6',1819792800000000);
CREATE TABLE jobnet_set_aside (
	kind TEXT NOT NULL, 
	id TEXT NOT NULL, 
	tenant TEXT, 
	error TEXT NOT NULL, 
	at BIGINT NOT NULL, 
	PRIMARY KEY (kind, id)
);
CREATE TABLE jobnet_spent (
	tenant TEXT NOT NULL, 
	jobnet TEXT NOT NULL, 
	job TEXT NOT NULL, 
	PRIMARY KEY (tenant, jobnet, job)
);
CREATE TABLE jobnet_subscriptions (
	trigger_id BIGINT NOT NULL, 
	topic TEXT NOT NULL, 
	tenant TEXT NOT NULL, whole_topic TEXT, 
	PRIMARY KEY (trigger_id, topic)
);
INSERT INTO "jobnet_subscriptions" VALUES(2230113986720557374,'file::/in/*.csv','default',NULL);
CREATE TABLE jobnet_tenants (
	name TEXT NOT NULL, 
	weight FLOAT NOT NULL, 
	max_runs INTEGER, 
	resources TEXT NOT NULL, 
	paused BOOLEAN NOT NULL, 
	PRIMARY KEY (name)
);
INSERT INTO "jobnet_tenants" VALUES('default',1.0,NULL,'{}',0);
CREATE TABLE jobnet_tokens (
	id TEXT NOT NULL, 
	digest TEXT NOT NULL, 
	name TEXT NOT NULL, 
	tenant TEXT, 
	role TEXT NOT NULL, 
	created_at BIGINT NOT NULL, 
	revoked_at BIGINT, 
	PRIMARY KEY (id)
);
INSERT INTO "jobnet_tokens" VALUES('admin-6','9387cdaa50dcfb474ddb0d716a44fe721da328a0288819e3ab7c13cd38891032','admin','default','admin',1817200800000000,NULL);
CREATE TABLE "jobnet_triggers" (
	id BIGINT NOT NULL, 
	tenant TEXT NOT NULL, 
	jobnet TEXT NOT NULL, 
	"key" TEXT NOT NULL, 
	timing TEXT NOT NULL, 
	version BIGINT, 
	since BIGINT NOT NULL, 
	next_at BIGINT, 
	due_at BIGINT, 
	last_at BIGINT, 
	count BIGINT NOT NULL, 
	pauses INTEGER NOT NULL, 
	error TEXT, 
	schedule TEXT, 
	gaps TEXT, 
	awaits_run BOOLEAN DEFAULT 0 NOT NULL, 
	misses INTEGER DEFAULT '0' NOT NULL, 
	tally TEXT, 
	PRIMARY KEY (id)
);
INSERT INTO "jobnet_triggers" VALUES(2230113986720557341,'default','once-twice-a-day','tries','378fbc49a53e55c8',NULL,1816840800000000,1817204400000000,1817204400000000,1817197200000000,0,0,NULL,NULL,NULL,0,0,NULL);
INSERT INTO "jobnet_triggers" VALUES(2230113986720557344,'default','ordered-failed','night','2369183e67466009',NULL,1816840800000000,1817236800000000,1817236800000000,1817150400000000,0,0,NULL,NULL,NULL,0,0,NULL);
INSERT INTO "jobnet_triggers" VALUES(2230113986720557346,'default','ordered-half-done','night','2369183e67466009',NULL,1816840800000000,1817236800000000,1817236800000000,1817150400000000,0,0,NULL,NULL,NULL,0,0,NULL);
INSERT INTO "jobnet_triggers" VALUES(2230113986720557348,'default','ordered-unknown','night','2369183e67466009',NULL,1816840800000000,1817236800000000,1817236800000000,1817150400000000,0,0,NULL,NULL,NULL,0,0,NULL);
INSERT INTO "jobnet_triggers" VALUES(2230113986720557350,'default','ordered-pruned','night','2369183e67466009',NULL,1816840800000000,1817236800000000,1817236800000000,1817150400000000,0,0,NULL,NULL,NULL,0,0,NULL);
INSERT INTO "jobnet_triggers" VALUES(2230113986720557352,'default','ordered-waived','night','2369183e67466009',NULL,1816840800000000,1817236800000000,1817236800000000,1817150400000000,0,0,NULL,NULL,NULL,0,0,NULL);
INSERT INTO "jobnet_triggers" VALUES(2230113986720557354,'default','ordered-paused','night','2369183e67466009',NULL,1816840800000000,1817236800000000,1817236800000000,1817150400000000,0,0,NULL,NULL,NULL,0,0,NULL);
INSERT INTO "jobnet_triggers" VALUES(2230113986720557356,'default','ordered-locked','a','2369183e67466009',NULL,1816840800000000,1817236800000000,1817236800000000,1817150400000000,0,0,NULL,NULL,NULL,0,0,NULL);
INSERT INTO "jobnet_triggers" VALUES(2230113986720557357,'default','ordered-locked','b','2369183e67466009',NULL,1816840800000000,1817236800000000,1817236800000000,1817150400000000,0,0,NULL,NULL,NULL,0,0,NULL);
INSERT INTO "jobnet_triggers" VALUES(2230113986720557359,'default','source','morning','68aa902c15172720',NULL,1816840800000000,1817265600000000,1817265600000000,1817179200000000,0,0,NULL,NULL,NULL,0,0,NULL);
INSERT INTO "jobnet_triggers" VALUES(2230113986720557361,'default','month-end','last','3f3411ad7db5e62f',NULL,1816840800000000,1819684800000000,1819684800000000,1817006400000000,0,0,NULL,NULL,NULL,0,0,NULL);
INSERT INTO "jobnet_triggers" VALUES(2230113986720557368,'default','overridden','night','33b9337f89de12d8',NULL,1816840800000000,1817229600000000,1817229600000000,1817143200000000,0,0,NULL,NULL,NULL,0,0,NULL);
INSERT INTO "jobnet_triggers" VALUES(2230113986720557370,'default','maintained','evening','93868e3159c54494',NULL,1816840800000000,1817222400000000,1817222400000000,NULL,0,0,NULL,NULL,NULL,0,0,NULL);
INSERT INTO "jobnet_triggers" VALUES(2230113986720557374,'default','files','arrival','92a6a1376147771b',NULL,1816840800000000,NULL,NULL,NULL,1,0,NULL,NULL,NULL,0,0,NULL);
INSERT INTO "jobnet_triggers" VALUES(2230113986720557376,'default','paused','daily','92339df81e204a8e',NULL,1816840800000000,NULL,NULL,NULL,0,2,NULL,NULL,'[[1816840800000000,null]]',0,0,NULL);
INSERT INTO "jobnet_triggers" VALUES(2230113986720557378,'default','opening','dawn','fe90f2e98535f109',NULL,1816840800000000,1817262000000000,1817262000000000,1817175600000000,0,0,NULL,NULL,NULL,0,0,NULL);
INSERT INTO "jobnet_triggers" VALUES(2230113986720557380,'default','closing','dawn','fe90f2e98535f109',NULL,1816840800000000,1817262000000000,1817262000000000,1817175600000000,0,0,NULL,NULL,NULL,0,0,NULL);
INSERT INTO "jobnet_triggers" VALUES(2230113986720557382,'default','backfilled','daily','f27bc9e58de8643b',NULL,1816840800000000,NULL,NULL,NULL,0,0,NULL,NULL,NULL,0,0,NULL);
INSERT INTO "jobnet_triggers" VALUES(1649450838199797370,'default','scheduled','a','3a9a533bc39abce9',NULL,1817114400000000,1817272800000000,1817272800000000,1817186400000000,0,0,NULL,'{"cron":"0 7 * * *","timezone":"Europe/London","params":{"customer":"a"}}',NULL,0,0,NULL);
INSERT INTO "jobnet_triggers" VALUES(937311889805793527,'default','scheduled','b','3a9a533bc39abce9',NULL,1817114400000000,NULL,NULL,NULL,0,1,NULL,'{"cron":"0 7 * * *","timezone":"Europe/London","params":{"customer":"b"}}','[[1817114400000000,null]]',0,0,NULL);
INSERT INTO "jobnet_triggers" VALUES(4282531875640738016,'default','scheduled','twice','0ee628fe356e6222',NULL,1817114400000000,NULL,NULL,1817186400000000,2,0,NULL,'{"every":"20h","count":2,"params":{"customer":"c"},"timezone":"Europe/Paris"}',NULL,0,0,NULL);
CREATE TABLE jobnet_unpaired_events (
	trigger_id BIGINT NOT NULL, 
	number BIGINT NOT NULL, 
	topic TEXT NOT NULL, 
	at BIGINT NOT NULL, 
	business_date TEXT, 
	params TEXT NOT NULL, 
	PRIMARY KEY (trigger_id, number)
);
CREATE TABLE jobnet_usage (
	at BIGINT NOT NULL, 
	node TEXT NOT NULL, 
	jobs INTEGER NOT NULL, 
	cap INTEGER NOT NULL, 
	PRIMARY KEY (at, node)
);
INSERT INTO "jobnet_usage" VALUES(1816840800000000,'a',2,20);
INSERT INTO "jobnet_usage" VALUES(1816841100000000,'a',2,20);
INSERT INTO "jobnet_usage" VALUES(1816862400000000,'a',0,20);
INSERT INTO "jobnet_usage" VALUES(1816891200000000,'a',8,20);
INSERT INTO "jobnet_usage" VALUES(1816920000000000,'a',1,20);
INSERT INTO "jobnet_usage" VALUES(1816941600000000,'a',0,20);
INSERT INTO "jobnet_usage" VALUES(1816948800000000,'a',0,20);
INSERT INTO "jobnet_usage" VALUES(1816977600000000,'a',7,20);
INSERT INTO "jobnet_usage" VALUES(1817002800000000,'a',2,20);
INSERT INTO "jobnet_usage" VALUES(1817006400000000,'a',2,20);
INSERT INTO "jobnet_usage" VALUES(1817028000000000,'a',3,20);
INSERT INTO "jobnet_usage" VALUES(1817028300000000,'a',2,20);
INSERT INTO "jobnet_usage" VALUES(1817031600000000,'a',0,20);
INSERT INTO "jobnet_usage" VALUES(1817035200000000,'a',0,20);
INSERT INTO "jobnet_usage" VALUES(1817056800000000,'a',0,20);
INSERT INTO "jobnet_usage" VALUES(1817064000000000,'a',6,20);
INSERT INTO "jobnet_usage" VALUES(1817089200000000,'a',2,20);
INSERT INTO "jobnet_usage" VALUES(1817092800000000,'a',1,20);
INSERT INTO "jobnet_usage" VALUES(1817114400000000,'a',1,20);
INSERT INTO "jobnet_usage" VALUES(1817121600000000,'a',0,20);
INSERT INTO "jobnet_usage" VALUES(1817143200000000,'a',0,20);
INSERT INTO "jobnet_usage" VALUES(1817150400000000,'a',2,20);
INSERT INTO "jobnet_usage" VALUES(1817161200000000,'a',1,20);
INSERT INTO "jobnet_usage" VALUES(1817175600000000,'a',2,20);
INSERT INTO "jobnet_usage" VALUES(1817179200000000,'a',1,20);
INSERT INTO "jobnet_usage" VALUES(1817186400000000,'a',2,20);
INSERT INTO "jobnet_usage" VALUES(1817197200000000,'a',3,20);
INSERT INTO "jobnet_usage" VALUES(1817199000000000,'a',1,20);
INSERT INTO "jobnet_usage" VALUES(1817199300000000,'a',3,20);
INSERT INTO "jobnet_usage" VALUES(1817199900000000,'a',3,20);
INSERT INTO "jobnet_usage" VALUES(1817200200000000,'a',3,20);
INSERT INTO "jobnet_usage" VALUES(1817200500000000,'a',3,20);
INSERT INTO "jobnet_usage" VALUES(1817200800000000,'a',3,20);
CREATE TABLE jobnet_versions (
	id BIGINT NOT NULL, 
	tenant TEXT NOT NULL, 
	jobnet TEXT NOT NULL, 
	number INTEGER NOT NULL, 
	body TEXT NOT NULL, 
	applied_at BIGINT NOT NULL, 
	who TEXT NOT NULL, comment TEXT, 
	PRIMARY KEY (id)
);
INSERT INTO "jobnet_versions" VALUES(2230113986720557338,'default','once',1,'{"timezone":"Europe/Paris","jobs":{"post":{"run":"1m"},"report":{"run":"1m","after":["post"]}},"business_dates":"once"}',1816840800000000,'operator','First version');
INSERT INTO "jobnet_versions" VALUES(2230113986720557339,'default','once-locked',1,'{"timezone":"Europe/Paris","params":{"customer":"a"},"jobs":{"post":{"run":"1m"},"report":{"run":"1m","after":["post"]}},"business_dates":"once","lock":"{customer}"}',1816840800000000,'operator','First version');
INSERT INTO "jobnet_versions" VALUES(2230113986720557340,'default','once-twice-a-day',1,'{"timezone":"Europe/Paris","triggers":{"tries":{"cron":"0 11,13 * * *","begins":"2027-08-02"}},"jobs":{"post":{"run":"1m"}},"business_dates":"once"}',1816840800000000,'operator','First version');
INSERT INTO "jobnet_versions" VALUES(2230113986720557342,'default','any-locked',1,'{"timezone":"Europe/Paris","params":{"customer":"a"},"jobs":{"post":{"run":"1m"}},"business_dates":"any","lock":"{customer}"}',1816840800000000,'operator','First version');
INSERT INTO "jobnet_versions" VALUES(2230113986720557343,'default','ordered-failed',1,'{"timezone":"Europe/Paris","triggers":{"night":{"cron":"0 22 * * *"}},"jobs":{"post":{"run":"1m"},"report":{"run":"1m","after":["post"]}},"business_dates":"in_order"}',1816840800000000,'operator','First version');
INSERT INTO "jobnet_versions" VALUES(2230113986720557345,'default','ordered-half-done',1,'{"timezone":"Europe/Paris","triggers":{"night":{"cron":"0 22 * * *"}},"jobs":{"post":{"run":"1m"},"report":{"run":"1m","after":["post"]}},"business_dates":"in_order"}',1816840800000000,'operator','First version');
INSERT INTO "jobnet_versions" VALUES(2230113986720557347,'default','ordered-unknown',1,'{"timezone":"Europe/Paris","triggers":{"night":{"cron":"0 22 * * *"}},"jobs":{"post":{"run":"1m"},"report":{"run":"1m","after":["post"]}},"business_dates":"in_order"}',1816840800000000,'operator','First version');
INSERT INTO "jobnet_versions" VALUES(2230113986720557349,'default','ordered-pruned',1,'{"timezone":"Europe/Paris","triggers":{"night":{"cron":"0 22 * * *"}},"jobs":{"post":{"run":"1m"},"report":{"run":"1m","after":["post"]}},"business_dates":"in_order"}',1816840800000000,'operator','First version');
INSERT INTO "jobnet_versions" VALUES(2230113986720557351,'default','ordered-waived',1,'{"timezone":"Europe/Paris","triggers":{"night":{"cron":"0 22 * * *"}},"jobs":{"post":{"run":"1m"},"report":{"run":"1m","after":["post"]}},"business_dates":"in_order"}',1816840800000000,'operator','First version');
INSERT INTO "jobnet_versions" VALUES(2230113986720557353,'default','ordered-paused',1,'{"timezone":"Europe/Paris","triggers":{"night":{"cron":"0 22 * * *"}},"jobs":{"post":{"run":"1m"},"report":{"run":"1m","after":["post"]}},"business_dates":"in_order"}',1816840800000000,'operator','First version');
INSERT INTO "jobnet_versions" VALUES(2230113986720557355,'default','ordered-locked',1,'{"timezone":"Europe/Paris","params":{"customer":"a"},"triggers":{"a":{"cron":"0 22 * * *","params":{"customer":"a"}},"b":{"cron":"0 22 * * *","params":{"customer":"b"}}},"jobs":{"post":{"run":"1m"}},"business_dates":"in_order","lock":"{customer}"}',1816840800000000,'operator','First version');
INSERT INTO "jobnet_versions" VALUES(2230113986720557358,'default','source',1,'{"timezone":"Europe/Paris","triggers":{"morning":{"cron":"0 6 * * *"}},"jobs":{"post":{"run":"1m"}}}',1816840800000000,'operator','First version');
INSERT INTO "jobnet_versions" VALUES(2230113986720557360,'default','month-end',1,'{"timezone":"Europe/Paris","triggers":{"last":{"cron":"0 6 31 * *"}},"jobs":{"post":{"run":"1m"}}}',1816840800000000,'operator','First version');
INSERT INTO "jobnet_versions" VALUES(2230113986720557362,'default','follower',1,'{"timezone":"Europe/Paris","overlap":"allow","jobs":{"input":{"wait_for":{"jobnet":"source"},"timeout":"1d"}}}',1816840800000000,'operator','First version');
INSERT INTO "jobnet_versions" VALUES(2230113986720557363,'default','follower-within',1,'{"timezone":"Europe/Paris","jobs":{"recent":{"wait_for":{"jobnet":"source","within":"6h"},"timeout":"1d"},"older":{"wait_for":{"jobnet":"source","within":"2d"},"timeout":"1d"}}}',1816840800000000,'operator','First version');
INSERT INTO "jobnet_versions" VALUES(2230113986720557364,'default','follower-if-due',1,'{"timezone":"Europe/Paris","overlap":"allow","jobs":{"daily":{"wait_for":{"jobnet":"source","if_due":true},"timeout":"1d"},"monthly":{"wait_for":{"jobnet":"month-end","if_due":true},"timeout":"1d"}}}',1816840800000000,'operator','First version');
INSERT INTO "jobnet_versions" VALUES(2230113986720557365,'default','follower-of-waived',1,'{"timezone":"Europe/Paris","jobs":{"input":{"wait_for":{"jobnet":"ordered-waived"},"timeout":"1d"}}}',1816840800000000,'operator','First version');
INSERT INTO "jobnet_versions" VALUES(2230113986720557366,'default','follower-of-overridden',1,'{"timezone":"Europe/Paris","jobs":{"input":{"wait_for":{"jobnet":"overridden"},"timeout":"1d"}}}',1816840800000000,'operator','First version');
INSERT INTO "jobnet_versions" VALUES(2230113986720557367,'default','overridden',1,'{"timezone":"Europe/Paris","triggers":{"night":{"cron":"0 20 * * *","begins":"2027-07-31"}},"jobs":{"post":{"run":"1m"},"report":{"run":"1m","after":["post"]}},"business_dates":"in_order"}',1816840800000000,'operator','First version');
INSERT INTO "jobnet_versions" VALUES(2230113986720557369,'default','maintained',1,'{"timezone":"Europe/Paris","triggers":{"evening":{"cron":"0 18 * * *","begins":"2027-08-02"}},"jobs":{"post":{"run":"1m"}}}',1816840800000000,'operator','First version');
INSERT INTO "jobnet_versions" VALUES(2230113986720557371,'default','scheduled',1,'{"timezone":"Europe/Paris","params":{"customer":""},"jobs":{"post":{"run":"1m"}},"lock":"{customer}"}',1816840800000000,'operator','First version');
INSERT INTO "jobnet_versions" VALUES(2230113986720557372,'default','delayed',1,'{"timezone":"Europe/Paris","params":{"n":""},"jobs":{"post":{"run":"1m"}}}',1816840800000000,'operator','First version');
INSERT INTO "jobnet_versions" VALUES(2230113986720557373,'default','files',1,'{"timezone":"Europe/Paris","triggers":{"arrival":{"events":{"any":[{"file":"/in/*.csv"}]}}},"jobs":{"post":{"run":"1m"}}}',1816840800000000,'operator','First version');
INSERT INTO "jobnet_versions" VALUES(2230113986720557375,'default','paused',1,'{"timezone":"Europe/Paris","triggers":{"daily":{"cron":"0 15 * * *"}},"jobs":{"post":{"run":"1m"}}}',1816840800000000,'operator','First version');
INSERT INTO "jobnet_versions" VALUES(2230113986720557377,'default','opening',1,'{"timezone":"Europe/Paris","deadline":"14:00","notify":{"to":["ops"],"when":["late"]},"triggers":{"dawn":{"cron":"0 5 * * *","begins":"2027-07-31"}},"jobs":{"post":{"run":"1m"}}}',1816840800000000,'operator','First version');
INSERT INTO "jobnet_versions" VALUES(2230113986720557379,'default','closing',1,'{"timezone":"Europe/Paris","deadline":"14:00","notify":{"to":["ops"],"when":["late"]},"triggers":{"dawn":{"cron":"0 5 * * *","begins":"2027-07-31"}},"jobs":{"post":{"run":"1m"}}}',1816840800000000,'operator','First version');
INSERT INTO "jobnet_versions" VALUES(2230113986720557381,'default','backfilled',1,'{"timezone":"Europe/Paris","triggers":{"daily":{"cron":"0 6 * * *","ends":"2027-07-28"}},"jobs":{"post":{"run":"20m"}},"business_dates":"once"}',1816840800000000,'operator','First version');
INSERT INTO "jobnet_versions" VALUES(2230113986720557383,'default','fanned',1,'{"timezone":"Europe/Paris","jobs":{"list":{"run":"1m"},"load":{"run":"10m","after":["list"],"for_each":"customers","max_parallel":2},"total":{"run":"1m","after":["load"]}}}',1816840800000000,'operator','First version');
INSERT INTO "jobnet_versions" VALUES(2230113986720557384,'default','held',1,'{"timezone":"Europe/Paris","jobs":{"prepare":{"run":"1m"},"approve":{"run":"1m","after":["prepare"],"hold":true}}}',1816840800000000,'operator','First version');
CREATE TABLE jobnet_windows (
	id TEXT NOT NULL, 
	tenant TEXT NOT NULL, 
	jobnet TEXT, 
	"trigger" TEXT, 
	begins BIGINT NOT NULL, 
	ends BIGINT, 
	catch_up BOOLEAN NOT NULL, 
	who TEXT NOT NULL, 
	given_at BIGINT NOT NULL, 
	comment TEXT, 
	PRIMARY KEY (id)
);
INSERT INTO "jobnet_windows" VALUES('1a70426870061578c410','default','ordered-paused',NULL,1817056800000000,1817067600000000,0,'operator',1816840800000000,NULL);
INSERT INTO "jobnet_windows" VALUES('1a71964c28030942e31e','default','maintained',NULL,1817305200000000,1817312400000000,0,'operator',1817197200000000,'Database upgrade');
INSERT INTO "jobnet_windows" VALUES('1a71964c28030942e31f','default','maintained',NULL,1817391600000000,1817398800000000,1,'operator',1817197200000000,NULL);
CREATE INDEX jobnet_commands_by_tenant ON jobnet_commands (tenant, id);
CREATE INDEX jobnet_commands_inbox ON jobnet_commands (id) WHERE done_at IS NULL;
CREATE UNIQUE INDEX jobnet_commands_once ON jobnet_commands (tenant, action, subject, "key") WHERE key IS NOT NULL;
CREATE INDEX jobnet_commands_subject ON jobnet_commands (tenant, subject, id);
CREATE INDEX jobnet_jobnets_including ON jobnet_jobnets (tenant) WHERE includes;
CREATE UNIQUE INDEX jobnet_tokens_digest ON jobnet_tokens (digest);
CREATE UNIQUE INDEX jobnet_versions_number ON jobnet_versions (tenant, jobnet, number);
CREATE INDEX jobnet_runs_by_tenant ON jobnet_runs (tenant, scheduled_at, id);
CREATE INDEX jobnet_runs_by_state ON jobnet_runs (state, tenant, scheduled_at, id);
CREATE UNIQUE INDEX jobnet_runs_once ON jobnet_runs (tenant, jobnet, "key") WHERE key IS NOT NULL;
CREATE INDEX jobnet_runs_late ON jobnet_runs (tenant, scheduled_at, id) WHERE late IS NOT NULL;
CREATE INDEX jobnet_runs_by_jobnet ON jobnet_runs (tenant, jobnet, scheduled_at, id);
CREATE INDEX jobnet_commands_inbox_by_tenant ON jobnet_commands (tenant, id) WHERE done_at IS NULL;
CREATE INDEX jobnet_subscriptions_topic ON jobnet_subscriptions (tenant, topic, trigger_id);
CREATE INDEX jobnet_runs_by_date ON jobnet_runs (tenant, jobnet, business_date, scheduled_at);
CREATE INDEX jobnet_dates_unsettled ON jobnet_dates (tenant, jobnet, lock, business_date) WHERE ordered AND outcome NOT IN ('succeeded', 'waived');
CREATE INDEX jobnet_dates_waived ON jobnet_dates (tenant, jobnet, business_date) WHERE outcome = 'waived';
CREATE INDEX jobnet_runs_new ON jobnet_runs (id) WHERE state = 'new' AND not_before IS NULL;
CREATE INDEX jobnet_runs_new_by_tenant ON jobnet_runs (tenant, id) WHERE state = 'new' AND not_before IS NULL;
CREATE INDEX jobnet_runs_delayed ON jobnet_runs (not_before, id) WHERE state = 'new' AND not_before IS NOT NULL;
CREATE INDEX jobnet_runs_delayed_by_tenant ON jobnet_runs (tenant, not_before, id) WHERE state = 'new' AND not_before IS NOT NULL;
CREATE INDEX jobnet_runs_debounced ON jobnet_runs (tenant, jobnet, debounce) WHERE debounce IS NOT NULL AND started_at IS NULL AND ended_at IS NULL;
CREATE INDEX jobnet_runs_by_lock ON jobnet_runs (tenant, jobnet, lock, scheduled_at, id) WHERE lock IS NOT NULL;
CREATE INDEX jobnet_overrides_by_jobnet ON jobnet_overrides (tenant, jobnet, business_date);
CREATE INDEX jobnet_overrides_by_date ON jobnet_overrides (business_date);
CREATE INDEX jobnet_overrides_due ON jobnet_overrides (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX jobnet_windows_by_jobnet ON jobnet_windows (tenant, jobnet);
CREATE INDEX jobnet_alerts_channel ON jobnet_alerts (tenant, channel, recipient, id);
CREATE INDEX jobnet_deadline_cursors_due ON jobnet_deadline_cursors (look_at);
CREATE INDEX jobnet_deadline_cursors_due_by_tenant ON jobnet_deadline_cursors (tenant, look_at);
CREATE INDEX jobnet_deadlines_by_time ON jobnet_deadlines (tenant, due_at);
CREATE INDEX jobnet_commands_jobnet ON jobnet_commands (tenant, jobnet, id) WHERE jobnet IS NOT NULL;
CREATE INDEX jobnet_triggers_scheduled ON jobnet_triggers (tenant, jobnet, due_at) WHERE schedule IS NOT NULL;
CREATE INDEX jobnet_triggers_declared ON jobnet_triggers (tenant, jobnet) WHERE schedule IS NULL;
CREATE INDEX jobnet_triggers_jobnet ON jobnet_triggers (tenant, jobnet, "key");
CREATE INDEX jobnet_triggers_broken ON jobnet_triggers (tenant) WHERE error IS NOT NULL;
CREATE INDEX jobnet_triggers_due ON jobnet_triggers (due_at, tenant, jobnet, "key") WHERE due_at IS NOT NULL;
CREATE INDEX jobnet_triggers_due_by_tenant ON jobnet_triggers (tenant, due_at) WHERE due_at IS NOT NULL;
CREATE INDEX jobnet_runs_with_held ON jobnet_runs (tenant, scheduled_at, id) WHERE state = 'running' AND has_held;
CREATE INDEX jobnet_runs_failing ON jobnet_runs (tenant, scheduled_at, id) WHERE ended_at IS NULL AND failed_job IS NOT NULL;
COMMIT;
