BEGIN TRANSACTION;
CREATE TABLE jobnet_alerts (
	id INTEGER NOT NULL, 
	tenant TEXT NOT NULL, 
	channel TEXT NOT NULL, 
	jobnet TEXT NOT NULL, 
	run_id TEXT NOT NULL, 
	what TEXT NOT NULL, 
	detail TEXT, 
	at BIGINT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "jobnet_alerts" VALUES(1,'default','ops','nightly','1a70d2ad94a61ddb963d','warning',NULL,1816992678154000);
INSERT INTO "jobnet_alerts" VALUES(2,'default','unbound','nightly','1a70d2ad94a61ddb963d','warning',NULL,1816992678154000);
INSERT INTO "jobnet_alerts" VALUES(3,'default','ops','failing','1a70f4ef900140035886','error','Job second ended error.',1817028120000000);
INSERT INTO "jobnet_alerts" VALUES(4,'default','ops','failing','1a70f4ef900140035886','error','Job second ended error.',1817031660000000);
INSERT INTO "jobnet_alerts" VALUES(5,'default','ops','nightly','1a7188908805cc7a9adb','warning',NULL,1817183400000000);
INSERT INTO "jobnet_alerts" VALUES(6,'default','unbound','nightly','1a7188908805cc7a9adb','warning',NULL,1817183400000000);
CREATE TABLE jobnet_blockers (
	tenant TEXT NOT NULL, 
	jobnet TEXT NOT NULL, 
	reason TEXT NOT NULL, 
	detail TEXT NOT NULL, 
	PRIMARY KEY (tenant, jobnet)
);
INSERT INTO "jobnet_blockers" VALUES('default','held','overlap','Run 1a7198039c0428dfa1d2 holds the lock of held.');
INSERT INTO "jobnet_blockers" VALUES('default','backfilled','overlap','Run 1a7198039c0428dfa1db holds the lock of backfilled.');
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
	figures TEXT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "jobnet_cluster" VALUES(1,'9693b9ab4d6e0bc2c5be99f1dda36656',1,10,NULL,1817200800000000,'{"demand":{"":[2,0]},"ended":[["default","finished","",16],["birch","finished","",1],["default","warning","",2],["default","error","",2],["default","missed","scheduler_down",1]],"lags":[21,0,0,0,0,0,0,1,0,4],"lag_sum":190338.15399999998}');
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
	error TEXT, 
	PRIMARY KEY (id)
);
INSERT INTO "jobnet_commands" VALUES(1,'default','apply','gone',1816927200000000,'operator',NULL,'{"number":1}',NULL,NULL,1816927200000000,NULL);
INSERT INTO "jobnet_commands" VALUES(2,'default','apply','failing',1816927200000000,'operator',NULL,'{"number":1}',NULL,NULL,1816927200000000,NULL);
INSERT INTO "jobnet_commands" VALUES(3,'default','delete','gone',1816927800000000,'operator',NULL,'{}',NULL,NULL,1816927800000000,NULL);
INSERT INTO "jobnet_commands" VALUES(4,'birch','apply','nightly',1816927800000000,'operator','First version','{"number":1}',NULL,NULL,1816927800000000,NULL);
INSERT INTO "jobnet_commands" VALUES(5,'default','apply','nightly',1816927800000000,'operator','First version','{"number":1}',NULL,NULL,1816927800000000,NULL);
INSERT INTO "jobnet_commands" VALUES(6,'default','apply','failing',1816927800000000,'operator','First version','{"number":2}',NULL,NULL,1816927800000000,NULL);
INSERT INTO "jobnet_commands" VALUES(7,'default','apply','held',1816927800000000,'operator','First version','{"number":1}',NULL,NULL,1816927800000000,NULL);
INSERT INTO "jobnet_commands" VALUES(8,'default','apply','listening',1816927800000000,'operator','First version','{"number":1}',NULL,NULL,1816927800000000,NULL);
INSERT INTO "jobnet_commands" VALUES(9,'default','apply','retrying',1816927800000000,'operator','First version','{"number":1}',NULL,NULL,1816927800000000,NULL);
INSERT INTO "jobnet_commands" VALUES(10,'default','apply','running',1816927800000000,'operator','First version','{"number":1}',NULL,NULL,1816927800000000,NULL);
INSERT INTO "jobnet_commands" VALUES(11,'default','apply','nested',1816927800000000,'operator','First version','{"number":1}',NULL,NULL,1816927800000000,NULL);
INSERT INTO "jobnet_commands" VALUES(12,'default','apply','suspended',1816927800000000,'operator','First version','{"number":1}',NULL,NULL,1816927800000000,NULL);
INSERT INTO "jobnet_commands" VALUES(13,'default','apply','backfilled',1816927800000000,'operator','First version','{"number":1}',NULL,NULL,1816927800000000,NULL);
INSERT INTO "jobnet_commands" VALUES(14,'default','apply','paired',1816927800000000,'operator','First version','{"number":1}',NULL,NULL,1816927800000000,NULL);
INSERT INTO "jobnet_commands" VALUES(15,'default','apply','files',1816927800000000,'operator','First version','{"number":1}',NULL,NULL,1816927800000000,NULL);
INSERT INTO "jobnet_commands" VALUES(16,'default','apply','counted',1816927800000000,'operator','First version','{"number":1}',NULL,NULL,1816927800000000,NULL);
INSERT INTO "jobnet_commands" VALUES(17,'default','apply','fresh',1816927800000000,'operator','First version','{"number":1}',NULL,NULL,1816927800000000,NULL);
INSERT INTO "jobnet_commands" VALUES(18,'default','apply','late-night',1816927800000000,'operator','First version','{"number":1}',NULL,NULL,1816927800000000,NULL);
INSERT INTO "jobnet_commands" VALUES(19,'default','apply','planned',1816927800000000,'operator','First version','{"number":1}',NULL,NULL,1816927800000000,NULL);
INSERT INTO "jobnet_commands" VALUES(20,'default','apply','paused',1816927800000000,'operator','First version','{"number":1}',NULL,NULL,1816927800000000,NULL);
INSERT INTO "jobnet_commands" VALUES(21,'default','apply','half-paused',1816927800000000,'operator','First version','{"number":1}',NULL,NULL,1816927800000000,NULL);
INSERT INTO "jobnet_commands" VALUES(22,'default','apply','kinds',1816927800000000,'operator','First version','{"number":1}',NULL,NULL,1816927800000000,NULL);
INSERT INTO "jobnet_commands" VALUES(23,'default','channel set','ops',1816927800000000,'operator',NULL,'{}',NULL,NULL,1816927800000000,NULL);
INSERT INTO "jobnet_commands" VALUES(24,'default','node set','a',1816927800000000,'operator',NULL,'{"jobnets":30,"jobs":"00:00-12:00=8,12:00-24:00=9","timezone":"Asia/Tokyo","groups":["blue"],"reset":false}',NULL,NULL,1816927800000000,NULL);
INSERT INTO "jobnet_commands" VALUES(25,'default','node drain','a',1816927800000000,'operator',NULL,'{"reset":false}',NULL,NULL,1816927800000000,NULL);
INSERT INTO "jobnet_commands" VALUES(26,'default','node resume','a',1816927800000000,'operator',NULL,'{"reset":false}',NULL,NULL,1816927800000000,NULL);
INSERT INTO "jobnet_commands" VALUES(27,'birch','tenant set','birch',1816927800000000,'operator',NULL,'{"weight":2.5,"max_runs":7,"no_max_runs":false}',NULL,NULL,1816927800000000,NULL);
INSERT INTO "jobnet_commands" VALUES(28,'default','pause','paused',1817028000000000,'operator','Audit','{}',NULL,NULL,1817028000000000,NULL);
INSERT INTO "jobnet_commands" VALUES(29,'default','pause','half-paused',1817028000000000,'operator',NULL,'{"trigger":"early"}',NULL,NULL,1817028000000000,NULL);
INSERT INTO "jobnet_commands" VALUES(30,'birch','tenant pause','birch',1817028000000000,'operator',NULL,'{}',NULL,NULL,1817028000000000,NULL);
INSERT INTO "jobnet_commands" VALUES(31,'default','submit','failing',1817028000000000,'operator','By hand','{"runs":1}',NULL,NULL,1817028000000000,NULL);
INSERT INTO "jobnet_commands" VALUES(32,'default','rerun','1a70f4ef900140035886',1817031600000000,'operator',NULL,'{"from":null,"only":null,"all":false,"latest":false,"version":1017185133652797114}',NULL,'key:again',1817031600000000,NULL);
INSERT INTO "jobnet_commands" VALUES(33,'default','backfill','half-paused',1817182800000000,'operator',NULL,'{"start":"2027-08-01","until":"2027-08-02","runs":1}',NULL,NULL,1817182800000000,NULL);
INSERT INTO "jobnet_commands" VALUES(34,'default','backfill','backfilled',1817199000000000,'operator',NULL,'{"start":"2027-07-27","until":"2027-07-29","runs":2}',NULL,NULL,1817199000000000,NULL);
INSERT INTO "jobnet_commands" VALUES(35,'default','signal','left',1817199000000000,'operator',NULL,'{"params":{"side":"first"},"business_date":null}',NULL,'left-1',1817199000000000,NULL);
INSERT INTO "jobnet_commands" VALUES(36,'default','signal','left',1817199000000000,'operator',NULL,'{"params":{"side":"second"},"business_date":"2027-08-01"}','2027-08-01',NULL,1817199000000000,NULL);
INSERT INTO "jobnet_commands" VALUES(37,'default','suspend','1a7198039c0428dfa1da',1817199030000000,'operator',NULL,'{}',NULL,'fd4401e34cebe735296954cad7d30a64',1817199030000000,NULL);
INSERT INTO "jobnet_commands" VALUES(38,'default','continue','1a7198039c0428dfa1da',1817200800000000,'operator','Go on','{}',NULL,'a45d8a7406c30dd5633d9f5b5dad6394',NULL,NULL);
INSERT INTO "jobnet_commands" VALUES(39,'default','token create','admin-6',1817200800000000,'operator',NULL,'{"role":"admin","all_tenants":false}',NULL,NULL,1817200800000000,NULL);
INSERT INTO "jobnet_commands" VALUES(40,'default','token create','viewer-6',1817200800000000,'operator',NULL,'{"role":"viewer","all_tenants":false}',NULL,NULL,1817200800000000,NULL);
INSERT INTO "jobnet_commands" VALUES(41,'default','token revoke','viewer-6',1817200800000000,'operator',NULL,'{}',NULL,NULL,1817200800000000,NULL);
CREATE TABLE jobnet_jobnets (
	tenant TEXT NOT NULL, 
	name TEXT NOT NULL, 
	version BIGINT NOT NULL, 
	number INTEGER NOT NULL, 
	includes BOOLEAN NOT NULL, 
	paused BOOLEAN NOT NULL, 
	deleted BOOLEAN NOT NULL, 
	PRIMARY KEY (tenant, name)
);
INSERT INTO "jobnet_jobnets" VALUES('default','gone',3839860782103992451,1,0,0,1);
INSERT INTO "jobnet_jobnets" VALUES('default','failing',1017185133652797114,2,0,0,0);
INSERT INTO "jobnet_jobnets" VALUES('birch','nightly',1017185133652797110,1,0,0,0);
INSERT INTO "jobnet_jobnets" VALUES('default','nightly',1017185133652797112,1,0,0,0);
INSERT INTO "jobnet_jobnets" VALUES('default','held',1017185133652797115,1,0,0,0);
INSERT INTO "jobnet_jobnets" VALUES('default','listening',1017185133652797116,1,0,0,0);
INSERT INTO "jobnet_jobnets" VALUES('default','retrying',1017185133652797117,1,0,0,0);
INSERT INTO "jobnet_jobnets" VALUES('default','running',1017185133652797118,1,0,0,0);
INSERT INTO "jobnet_jobnets" VALUES('default','nested',1017185133652797119,1,1,0,0);
INSERT INTO "jobnet_jobnets" VALUES('default','suspended',1017185133652797120,1,0,0,0);
INSERT INTO "jobnet_jobnets" VALUES('default','backfilled',1017185133652797121,1,0,0,0);
INSERT INTO "jobnet_jobnets" VALUES('default','paired',1017185133652797123,1,0,0,0);
INSERT INTO "jobnet_jobnets" VALUES('default','files',1017185133652797125,1,0,0,0);
INSERT INTO "jobnet_jobnets" VALUES('default','counted',1017185133652797127,1,0,0,0);
INSERT INTO "jobnet_jobnets" VALUES('default','fresh',1017185133652797129,1,0,0,0);
INSERT INTO "jobnet_jobnets" VALUES('default','late-night',1017185133652797131,1,0,0,0);
INSERT INTO "jobnet_jobnets" VALUES('default','planned',1017185133652797133,1,0,0,0);
INSERT INTO "jobnet_jobnets" VALUES('default','paused',1017185133652797136,1,0,1,0);
INSERT INTO "jobnet_jobnets" VALUES('default','half-paused',1017185133652797138,1,0,0,0);
INSERT INTO "jobnet_jobnets" VALUES('default','kinds',1017185133652797141,1,0,0,0);
CREATE TABLE jobnet_jobs (
	run_id TEXT NOT NULL, 
	name TEXT NOT NULL, 
	phase TEXT NOT NULL, 
	record TEXT NOT NULL, 
	PRIMARY KEY (run_id, name)
);
INSERT INTO "jobnet_jobs" VALUES('1a7094ce3002e37d1ab6','old','finished','{"at":1816927200000000,"outputs":{"rows":"14"},"attempts":[{"id":"057420fae023194b17a0ffab5c31af28","node":"a","sent_at":1816927200000000,"started_at":1816927200000000,"ended_at":1816927260000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-fecc2eedf95291db","lease":300000000}]}');
INSERT INTO "jobnet_jobs" VALUES('1a7094ce3002e37d1ab5','main','finished','{"at":1816927200000000,"outputs":{"rows":"14"},"attempts":[{"id":"8ca7223355b57fbce3dc27768901f362","node":"a","sent_at":1816927200000000,"started_at":1816927200000000,"ended_at":1816927260000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-fecc2eedf95291db","lease":300000000}]}');
INSERT INTO "jobnet_jobs" VALUES('1a709560ac07d6b5fe97','main','finished','{"at":1816927800000000,"outputs":{"rows":"14"},"attempts":[{"id":"6df1dd37a6d257c5e4829db82e6118e1","node":"a","sent_at":1816927800000000,"started_at":1816927800000000,"ended_at":1816927860000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-fecc2eedf95291db","lease":300000000}]}');
INSERT INTO "jobnet_jobs" VALUES('1a70983d1801891f3cea','main','finished','{"at":1816930800000000,"outputs":{"rows":"14"},"attempts":[{"id":"0eaec4f5b6c039d687a4d346e914562d","node":"a","sent_at":1816930800000000,"started_at":1816930800000000,"ended_at":1816930860000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-fecc2eedf95291db","lease":300000000}]}');
INSERT INTO "jobnet_jobs" VALUES('1a70a967a003f279110e','main','finished','{"at":1816948800000000,"outputs":{"rows":"14"},"attempts":[{"id":"493a13bd1a56c8fb71d8de4679e958ce","node":"a","sent_at":1816948800000000,"started_at":1816948800000000,"ended_at":1816948860000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-fecc2eedf95291db","lease":300000000}]}');
INSERT INTO "jobnet_jobs" VALUES('1a70acd68803810ea468','main','finished','{"at":1816952400000000,"outputs":{"rows":"14"},"attempts":[{"id":"bb89483d19458a0372fd98bc4bad717b","node":"a","sent_at":1816952400000000,"started_at":1816952400000000,"ended_at":1816952460000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-fecc2eedf95291db","lease":300000000}]}');
INSERT INTO "jobnet_jobs" VALUES('1a70b04570046ab3a30b','main','finished','{"at":1816956000000000,"outputs":{"rows":"14"},"attempts":[{"id":"51bc6b85cc236c726a495df0d95b0195","node":"a","sent_at":1816956000000000,"started_at":1816956000000000,"ended_at":1816956060000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-fecc2eedf95291db","lease":300000000}]}');
INSERT INTO "jobnet_jobs" VALUES('1a70b04570046ab3a30c','main','finished','{"at":1816956000000000,"outputs":{"rows":"14"},"attempts":[{"id":"da0327e9e0a4e3052e32fee3dba0ea61","node":"a","sent_at":1816956000000000,"started_at":1816956000000000,"ended_at":1816956060000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-fecc2eedf95291db","lease":300000000}]}');
INSERT INTO "jobnet_jobs" VALUES('1a70cf2b9801406e23ed','main','finished','{"at":1816988400000000,"outputs":{"rows":"14"},"attempts":[{"id":"eb82893988324667edcb925655d269f6","node":"a","sent_at":1816988400000000,"started_at":1816988400000000,"ended_at":1816988460000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-fecc2eedf95291db","lease":300000000}]}');
INSERT INTO "jobnet_jobs" VALUES('1a70cf2b9801406e23ee','main','finished','{"at":1816988400000000,"outputs":{"rows":"14"},"attempts":[{"id":"82fca17cb3acad1d864ceeb058dead2e","node":"a","sent_at":1816988400000000,"started_at":1816988400000000,"ended_at":1816988460000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-fecc2eedf95291db","lease":300000000}]}');
INSERT INTO "jobnet_jobs" VALUES('1a70d2ad94a61ddb963d','extract','finished','{"at":1816992078154000,"outputs":{"rows":"14"},"attempts":[{"id":"2ed685505ffa158e6eefe6cebc792a65","node":"a","sent_at":1816992078154000,"started_at":1816992078154000,"ended_at":1816992378154000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-fecc2eedf95291db","lease":300000000}]}');
INSERT INTO "jobnet_jobs" VALUES('1a70d2ad94a61ddb963d','once','finished','{"at":1816992078154000,"outputs":{"rows":"14"},"attempts":[{"id":"7e6bb68d84654f3dc35ca19a87ad3a08","node":"a","sent_at":1816992078154000,"started_at":1816992078154000,"ended_at":1816992138154000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-fecc2eedf95291db","lease":300000000}]}');
INSERT INTO "jobnet_jobs" VALUES('1a70d2ad94a61ddb963d','load','warning','{"at":1816992378154000,"outputs":{"rows":"14"},"attempts":[{"id":"ff40f94aed29b1513ac1869bf8258fac","node":"a","sent_at":1816992378154000,"started_at":1816992378154000,"ended_at":1816992678154000,"state":"warning","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-fecc2eedf95291db","lease":300000000}]}');
INSERT INTO "jobnet_jobs" VALUES('1a70f4ef900140035886','first','finished','{"at":1817028000000000,"outputs":{"rows":"14"},"attempts":[{"id":"11ebeb1ece07fa4ccd82ea51be42f444","node":"a","sent_at":1817028000000000,"started_at":1817028000000000,"ended_at":1817028060000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-fecc2eedf95291db","lease":300000000}]}');
INSERT INTO "jobnet_jobs" VALUES('1a70f4ef9005b9784991','main','finished','{"at":1817028000000000,"outputs":{"rows":"14"},"attempts":[{"id":"6b8cd37825d0b6974c91da10e3a26785","node":"a","sent_at":1817028000000000,"started_at":1817028000000000,"ended_at":1817028060000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-fecc2eedf95291db","lease":300000000}]}');
INSERT INTO "jobnet_jobs" VALUES('1a70f4ef900140035886','second','error','{"at":1817031600000000,"outputs":{"rows":"14"},"attempts":[{"id":"59d44a606dee28ce0a290215ee4b5aba","node":"a","sent_at":1817028060000000,"started_at":1817028060000000,"ended_at":1817028120000000,"state":"error","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-fecc2eedf95291db","lease":300000000},{"id":"1fe4c93e8bfa3ce1d0dac69a05df33bc","node":"a","sent_at":1817031600000000,"started_at":1817031600000000,"ended_at":1817031660000000,"state":"error","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-fecc2eedf95291db","lease":300000000}]}');
INSERT INTO "jobnet_jobs" VALUES('1a70f4ef900140035886','third','error','{"detail":"Job second ended error.","inherited":true,"attempts":[]}');
INSERT INTO "jobnet_jobs" VALUES('1a70ff3c48041afb6868','main','finished','{"at":1817038800000000,"outputs":{"rows":"14"},"attempts":[{"id":"3807774cfce2ea25599686fddca65dc8","node":"a","sent_at":1817038800000000,"started_at":1817038800000000,"ended_at":1817038860000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-fecc2eedf95291db","lease":300000000}]}');
INSERT INTO "jobnet_jobs" VALUES('1a7102ab3000cb974330','main','finished','{"at":1817042400000000,"outputs":{"rows":"14"},"attempts":[{"id":"dbeae9fef1f040daa6411da98fc1bb83","node":"a","sent_at":1817042400000000,"started_at":1817042400000000,"ended_at":1817042460000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-fecc2eedf95291db","lease":300000000}]}');
INSERT INTO "jobnet_jobs" VALUES('1a7188908805cc7a9ad8','main','finished','{"at":1817182800000000,"outputs":{"rows":"14"},"attempts":[{"id":"83f7577cb0314b26aee26a6f295377e7","node":"a","sent_at":1817182800000000,"started_at":1817182800000000,"ended_at":1817182860000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-fecc2eedf95291db","lease":300000000}]}');
INSERT INTO "jobnet_jobs" VALUES('1a7188908807e5404343','main','finished','{"at":1817182800000000,"outputs":{"rows":"14"},"attempts":[{"id":"9666e7dadc6c4a372be5b43253c023ee","node":"a","sent_at":1817182800000000,"started_at":1817182800000000,"ended_at":1817182860000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-fecc2eedf95291db","lease":300000000}]}');
INSERT INTO "jobnet_jobs" VALUES('1a7188908805cc7a9ada','main','finished','{"at":1817182800000000,"outputs":{"rows":"14"},"attempts":[{"id":"25648c37870bff71d3a1676affecba92","node":"a","sent_at":1817182800000000,"started_at":1817182800000000,"ended_at":1817182860000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-fecc2eedf95291db","lease":300000000}]}');
INSERT INTO "jobnet_jobs" VALUES('1a7188908805cc7a9adb','once','passed','{"detail":"It has reschedule: false, and was part of an earlier run.","inherited":true,"spent":true,"attempts":[]}');
INSERT INTO "jobnet_jobs" VALUES('1a7188908805cc7a9adb','extract','finished','{"at":1817182800000000,"outputs":{"rows":"14"},"attempts":[{"id":"f5761da6f7b57dfb6b98ccfc6bbfcf8e","node":"a","sent_at":1817182800000000,"started_at":1817182800000000,"ended_at":1817183100000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-fecc2eedf95291db","lease":300000000}]}');
INSERT INTO "jobnet_jobs" VALUES('1a7188908805cc7a9ad9','main','finished','{"at":1817182860000000,"outputs":{"rows":"14"},"attempts":[{"id":"cf36bbeb3ff5e04c7b3d24c555a0eda6","node":"a","sent_at":1817182860000000,"started_at":1817182860000000,"ended_at":1817182920000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-fecc2eedf95291db","lease":300000000}]}');
INSERT INTO "jobnet_jobs" VALUES('1a7188908805cc7a9adb','load','warning','{"at":1817183100000000,"outputs":{"rows":"14"},"attempts":[{"id":"ee3d9b1328ac42d5dd5035f2e3acd310","node":"a","sent_at":1817183100000000,"started_at":1817183100000000,"ended_at":1817183400000000,"state":"warning","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-fecc2eedf95291db","lease":300000000}]}');
INSERT INTO "jobnet_jobs" VALUES('1a7198039c0428dfa1db','main','held','{"detail":"It waits for approval.","attempts":[]}');
INSERT INTO "jobnet_jobs" VALUES('1a7198039c0428dfa1d2','prepare','finished','{"at":1817199000000000,"outputs":{"rows":"14"},"attempts":[{"id":"6d04f4675f54da18828b4e3bf2a1c1c2","node":"a","sent_at":1817199000000000,"started_at":1817199000000000,"ended_at":1817199060000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-fecc2eedf95291db","lease":300000000}]}');
INSERT INTO "jobnet_jobs" VALUES('1a7198039c0428dfa1d5','go','listening','{"at":1817285400000000,"detail":"Waits for signal go.","attempts":[{"id":"4876c96f3094659f4f3cb0306980f257","node":null,"sent_at":1817199000000000,"started_at":1817199000000000,"ended_at":null,"state":null,"exit_code":null,"detail":null,"incarnation":"","life":"","lease":0}]}');
INSERT INTO "jobnet_jobs" VALUES('1a7198039c0428dfa1d9','inner','nested','{"attempts":[{"id":"52501b8ff97f09d46641ecb5d4c32e10","node":null,"sent_at":1817199000000000,"started_at":1817199000000000,"ended_at":null,"state":null,"exit_code":null,"detail":null,"incarnation":"","life":"","lease":0}]}');
INSERT INTO "jobnet_jobs" VALUES('1a7198039c0428dfa1d9','inner/prepare','finished','{"at":1817199000000000,"outputs":{"rows":"14"},"attempts":[{"id":"85e8453aae101c75f162791bb2617853","node":"a","sent_at":1817199000000000,"started_at":1817199000000000,"ended_at":1817199060000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-fecc2eedf95291db","lease":300000000}]}');
INSERT INTO "jobnet_jobs" VALUES('1a7198039c0428dfa1d9','later','timed','{"at":1817206200000000,"detail":"Its offset ends at 2027-08-02 13:30:00 CEST.","attempts":[]}');
INSERT INTO "jobnet_jobs" VALUES('1a7198039c0428dfa1d6','main','timed','{"at":1817202660000000,"outputs":{"rows":"14"},"detail":"It is tried again at 2027-08-02 12:31:00 CEST.","failures":1,"attempts":[{"id":"d4510cf253877bfe2e3a1f6870265dca","node":"a","sent_at":1817199000000000,"started_at":1817199000000000,"ended_at":1817199060000000,"state":"error","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-fecc2eedf95291db","lease":300000000}]}');
INSERT INTO "jobnet_jobs" VALUES('1a7198039c0428dfa1d7','main','running','{"at":1817199000000000,"attempts":[{"id":"6326bb99deee170f01ed5c59fc8a4460","node":"a","sent_at":1817199000000000,"started_at":1817199000000000,"ended_at":null,"state":null,"exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-fecc2eedf95291db","lease":300000000}]}');
INSERT INTO "jobnet_jobs" VALUES('1a7198039c0428dfa1d8','main','queued','{"at":1817199000000000,"detail":"Waits for a job slot on its host and ledger.","attempts":[]}');
INSERT INTO "jobnet_jobs" VALUES('1a7198039c0428dfa1da','first','finished','{"at":1817199000000000,"outputs":{"rows":"14"},"attempts":[{"id":"5e24e208b72387e6a166e217d20642cc","node":"a","sent_at":1817199000000000,"started_at":1817199000000000,"ended_at":1817199060000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-fecc2eedf95291db","lease":300000000}]}');
INSERT INTO "jobnet_jobs" VALUES('1a7198039c0428dfa1d2','approve','held','{"detail":"It waits for approval.","attempts":[]}');
INSERT INTO "jobnet_jobs" VALUES('1a7198039c0428dfa1d9','inner/approve','held','{"detail":"It waits for approval.","attempts":[]}');
INSERT INTO "jobnet_jobs" VALUES('1a7198039c0428dfa1da','second','queued','{"at":1817199060000000,"detail":"Waits for a job slot on its host.","attempts":[]}');
CREATE TABLE jobnet_node_settings (
	name TEXT NOT NULL, 
	flags TEXT NOT NULL, 
	drained BOOLEAN NOT NULL, 
	PRIMARY KEY (name)
);
INSERT INTO "jobnet_node_settings" VALUES('a','{"jobnets":30,"jobs":"00:00-12:00=8,12:00-24:00=9","timezone":"Asia/Tokyo","groups":["blue"]}',0);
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
INSERT INTO "jobnet_nodes" VALUES('a','up','folder.1.random','{"jobnets":40,"jobs":"20"}',1816927200000000,2,1,1);
CREATE TABLE jobnet_outputs (
	run_id TEXT NOT NULL, 
	attempt TEXT NOT NULL, 
	text TEXT NOT NULL, 
	size BIGINT NOT NULL, 
	PRIMARY KEY (run_id, attempt)
);
INSERT INTO "jobnet_outputs" VALUES('1a7094ce3002e37d1ab6','057420fae023194b17a0ffab5c31af28','14 rows ✓',11);
INSERT INTO "jobnet_outputs" VALUES('1a7094ce3002e37d1ab5','8ca7223355b57fbce3dc27768901f362','14 rows ✓',11);
INSERT INTO "jobnet_outputs" VALUES('1a709560ac07d6b5fe97','6df1dd37a6d257c5e4829db82e6118e1','14 rows ✓',11);
INSERT INTO "jobnet_outputs" VALUES('1a70983d1801891f3cea','0eaec4f5b6c039d687a4d346e914562d','14 rows ✓',11);
INSERT INTO "jobnet_outputs" VALUES('1a70a967a003f279110e','493a13bd1a56c8fb71d8de4679e958ce','14 rows ✓',11);
INSERT INTO "jobnet_outputs" VALUES('1a70acd68803810ea468','bb89483d19458a0372fd98bc4bad717b','14 rows ✓',11);
INSERT INTO "jobnet_outputs" VALUES('1a70b04570046ab3a30b','51bc6b85cc236c726a495df0d95b0195','14 rows ✓',11);
INSERT INTO "jobnet_outputs" VALUES('1a70b04570046ab3a30c','da0327e9e0a4e3052e32fee3dba0ea61','14 rows ✓',11);
INSERT INTO "jobnet_outputs" VALUES('1a70cf2b9801406e23ed','eb82893988324667edcb925655d269f6','14 rows ✓',11);
INSERT INTO "jobnet_outputs" VALUES('1a70cf2b9801406e23ee','82fca17cb3acad1d864ceeb058dead2e','14 rows ✓',11);
INSERT INTO "jobnet_outputs" VALUES('1a70d2ad94a61ddb963d','7e6bb68d84654f3dc35ca19a87ad3a08','14 rows ✓',11);
INSERT INTO "jobnet_outputs" VALUES('1a70d2ad94a61ddb963d','2ed685505ffa158e6eefe6cebc792a65','14 rows ✓',11);
INSERT INTO "jobnet_outputs" VALUES('1a70d2ad94a61ddb963d','ff40f94aed29b1513ac1869bf8258fac','14 rows ✓',11);
INSERT INTO "jobnet_outputs" VALUES('1a70f4ef900140035886','11ebeb1ece07fa4ccd82ea51be42f444','14 rows ✓',11);
INSERT INTO "jobnet_outputs" VALUES('1a70f4ef9005b9784991','6b8cd37825d0b6974c91da10e3a26785','14 rows ✓',11);
INSERT INTO "jobnet_outputs" VALUES('1a70f4ef900140035886','59d44a606dee28ce0a290215ee4b5aba','14 rows ✓',11);
INSERT INTO "jobnet_outputs" VALUES('1a70f4ef900140035886','1fe4c93e8bfa3ce1d0dac69a05df33bc','14 rows ✓',11);
INSERT INTO "jobnet_outputs" VALUES('1a70ff3c48041afb6868','3807774cfce2ea25599686fddca65dc8','14 rows ✓',11);
INSERT INTO "jobnet_outputs" VALUES('1a7102ab3000cb974330','dbeae9fef1f040daa6411da98fc1bb83','14 rows ✓',11);
INSERT INTO "jobnet_outputs" VALUES('1a7188908805cc7a9ad8','83f7577cb0314b26aee26a6f295377e7','14 rows ✓',11);
INSERT INTO "jobnet_outputs" VALUES('1a7188908807e5404343','9666e7dadc6c4a372be5b43253c023ee','14 rows ✓',11);
INSERT INTO "jobnet_outputs" VALUES('1a7188908805cc7a9ada','25648c37870bff71d3a1676affecba92','14 rows ✓',11);
INSERT INTO "jobnet_outputs" VALUES('1a7188908805cc7a9ad9','cf36bbeb3ff5e04c7b3d24c555a0eda6','14 rows ✓',11);
INSERT INTO "jobnet_outputs" VALUES('1a7188908805cc7a9adb','f5761da6f7b57dfb6b98ccfc6bbfcf8e','14 rows ✓',11);
INSERT INTO "jobnet_outputs" VALUES('1a7188908805cc7a9adb','ee3d9b1328ac42d5dd5035f2e3acd310','14 rows ✓',11);
INSERT INTO "jobnet_outputs" VALUES('1a7198039c0428dfa1d2','6d04f4675f54da18828b4e3bf2a1c1c2','14 rows ✓',11);
INSERT INTO "jobnet_outputs" VALUES('1a7198039c0428dfa1d9','85e8453aae101c75f162791bb2617853','14 rows ✓',11);
INSERT INTO "jobnet_outputs" VALUES('1a7198039c0428dfa1d6','d4510cf253877bfe2e3a1f6870265dca','14 rows ✓',11);
INSERT INTO "jobnet_outputs" VALUES('1a7198039c0428dfa1da','5e24e208b72387e6a166e217d20642cc','14 rows ✓',11);
CREATE TABLE jobnet_runs (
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
	PRIMARY KEY (id)
);
INSERT INTO "jobnet_runs" VALUES('1a7094ce3002e37d1ab5','default','gone',3839860782103992451,1816927200000000,'2027-07-30',NULL,NULL,NULL,NULL,'finished',NULL,NULL,NULL,NULL,1816927200000000,1816927260000000,'a',0,0,0,0,NULL,1,NULL,'operator');
INSERT INTO "jobnet_runs" VALUES('1a7094ce3002e37d1ab6','default','failing',3839860782103992452,1816927200000000,'2027-07-30',NULL,NULL,NULL,NULL,'finished',NULL,NULL,NULL,NULL,1816927200000000,1816927260000000,'a',0,0,0,0,NULL,1,NULL,'operator');
INSERT INTO "jobnet_runs" VALUES('1a709560ac07d6b5fe97','default','counted',1017185133652797127,1816927800000000,'2027-07-30',NULL,'thrice',1017185133652797128,'trigger:1017185133652797128:1816927800000000','finished',NULL,NULL,NULL,NULL,1816927800000000,1816927860000000,'a',0,0,0,0,NULL,1,NULL,NULL);
INSERT INTO "jobnet_runs" VALUES('1a70983d1801891f3cea','default','fresh',1017185133652797129,1816930800000000,'2027-07-30',NULL,'stale',1017185133652797130,'trigger:1017185133652797130:1816930800000000','finished',NULL,NULL,NULL,NULL,1816930800000000,1816930860000000,'a',0,0,0,0,NULL,1,NULL,NULL);
INSERT INTO "jobnet_runs" VALUES('1a70a967a003f279110e','default','half-paused',1017185133652797138,1816948800000000,'2027-07-30',NULL,'early',1017185133652797139,'trigger:1017185133652797139:1816948800000000','finished',NULL,NULL,NULL,NULL,1816948800000000,1816948860000000,'a',0,0,0,0,NULL,1,NULL,NULL);
INSERT INTO "jobnet_runs" VALUES('1a70acd68803810ea468','default','paused',1017185133652797136,1816952400000000,'2027-07-30',NULL,'daily',1017185133652797137,'trigger:1017185133652797137:1816952400000000','finished',NULL,NULL,NULL,NULL,1816952400000000,1816952460000000,'a',0,0,0,0,NULL,1,NULL,NULL);
INSERT INTO "jobnet_runs" VALUES('1a70b04570046ab3a30b','birch','nightly',1017185133652797110,1816956000000000,'2027-07-30',NULL,'night',1017185133652797111,'trigger:1017185133652797111:1816956000000000','finished',NULL,NULL,NULL,NULL,1816956000000000,1816956060000000,'a',0,0,0,0,NULL,1,NULL,NULL);
INSERT INTO "jobnet_runs" VALUES('1a70b04570046ab3a30c','default','half-paused',1017185133652797138,1816956000000000,'2027-07-30',NULL,'late',1017185133652797140,'trigger:1017185133652797140:1816956000000000','finished',NULL,NULL,NULL,NULL,1816956000000000,1816956060000000,'a',0,0,0,0,NULL,1,NULL,NULL);
INSERT INTO "jobnet_runs" VALUES('1a70cf2b9801406e23ed','default','late-night',1017185133652797131,1816988400000000,'2027-07-30',NULL,'close',1017185133652797132,'trigger:1017185133652797132:1816988400000000','finished',NULL,NULL,NULL,NULL,1816988400000000,1816988460000000,'a',0,0,0,0,NULL,1,NULL,NULL);
INSERT INTO "jobnet_runs" VALUES('1a70cf2b9801406e23ee','default','planned',1017185133652797133,1816988400000000,'2027-07-30',NULL,'usual',1017185133652797134,'trigger:1017185133652797134:1816988400000000','finished',NULL,NULL,NULL,NULL,1816988400000000,1816988460000000,'a',0,0,0,0,NULL,1,NULL,NULL);
INSERT INTO "jobnet_runs" VALUES('1a70d2ad94a61ddb963d','default','nightly',1017185133652797112,1816992000000000,'2027-07-31',NULL,'night',1017185133652797113,'trigger:1017185133652797113:1816992000000000','warning',NULL,NULL,NULL,NULL,1816992078154000,1816992678154000,'a',0,0,0,0,NULL,1,NULL,NULL);
INSERT INTO "jobnet_runs" VALUES('1a70f4ef900140035886','default','failing',1017185133652797114,1817028000000000,'2027-07-31',NULL,NULL,NULL,'key:invoice-1','error',NULL,NULL,NULL,NULL,1817028000000000,1817031660000000,'a',0,1,0,0,NULL,1,NULL,'operator');
INSERT INTO "jobnet_runs" VALUES('1a70f4ef9005b9784991','default','files',1017185133652797125,1817028000000000,'2027-07-31','{"file":"/in/old.csv"}','arrival',1017185133652797126,'trigger:1017185133652797126:set-1','finished',NULL,NULL,NULL,NULL,1817028000000000,1817028060000000,'a',0,0,0,0,NULL,1,NULL,NULL);
INSERT INTO "jobnet_runs" VALUES('1a70ff3c48041afb6868','default','fresh',1017185133652797129,1817038800000000,'2027-07-31',NULL,'stale',1017185133652797130,'trigger:1017185133652797130:1817038800000000','finished',NULL,NULL,NULL,NULL,1817038800000000,1817038860000000,'a',0,0,0,0,NULL,1,NULL,NULL);
INSERT INTO "jobnet_runs" VALUES('1a7102ab3000cb974330','default','half-paused',1017185133652797138,1817042400000000,'2027-07-31',NULL,'late',1017185133652797140,'trigger:1017185133652797140:1817042400000000','finished',NULL,NULL,NULL,NULL,1817042400000000,1817042460000000,'a',0,0,0,0,NULL,1,NULL,NULL);
INSERT INTO "jobnet_runs" VALUES('1a7188908807e5404343','default','half-paused',1017185133652797138,1817128800000000,'2027-08-01',NULL,'late',NULL,NULL,'finished',NULL,NULL,NULL,NULL,1817182800000000,1817182860000000,'a',0,0,0,0,NULL,1,NULL,'operator');
INSERT INTO "jobnet_runs" VALUES('1a7188908805cc7a9ad7','default','nightly',1017185133652797112,1817078400000000,'2027-08-01',NULL,'night',1017185133652797113,'trigger:1017185133652797113:1817078400000000','missed','scheduler_down','It had to start by 2027-08-02 02:01:18 CEST, and no scheduler looked until 2027-08-02 07:00:00 CEST.',NULL,NULL,NULL,1817182800000000,NULL,0,0,0,0,NULL,1,NULL,NULL);
INSERT INTO "jobnet_runs" VALUES('1a7188908805cc7a9ad8','default','counted',1017185133652797127,1817100600000000,'2027-08-01',NULL,'thrice',1017185133652797128,'trigger:1017185133652797128:1817100600000000','finished',NULL,NULL,NULL,NULL,1817182800000000,1817182860000000,'a',0,0,0,0,NULL,1,'scheduler_down',NULL);
INSERT INTO "jobnet_runs" VALUES('1a7188908805cc7a9ad9','default','half-paused',1017185133652797138,1817128800000000,'2027-08-01',NULL,'late',1017185133652797140,'trigger:1017185133652797140:1817128800000000','finished',NULL,NULL,NULL,NULL,1817182860000000,1817182920000000,'a',0,0,0,0,NULL,1,'overlap',NULL);
INSERT INTO "jobnet_runs" VALUES('1a7188908805cc7a9ada','default','fresh',1017185133652797129,1817146800000000,'2027-08-01',NULL,'stale',1017185133652797130,'trigger:1017185133652797130:1817146800000000','finished',NULL,NULL,NULL,NULL,1817182800000000,1817182860000000,'a',0,0,0,0,NULL,1,'scheduler_down',NULL);
INSERT INTO "jobnet_runs" VALUES('1a7188908805cc7a9adb','default','nightly',1017185133652797112,1817164800000000,'2027-08-02',NULL,'night',1017185133652797113,'trigger:1017185133652797113:1817164800000000','warning',NULL,NULL,NULL,NULL,1817182800000000,1817183400000000,'a',0,0,0,0,'end',1,NULL,NULL);
INSERT INTO "jobnet_runs" VALUES('1a7198039c0428dfa1d2','default','held',1017185133652797115,1817199000000000,'2027-08-02','{"n":"1"}',NULL,NULL,'batch:0:batch','held',NULL,NULL,NULL,NULL,1817199000000000,NULL,'a',0,0,0,0,NULL,1,NULL,'operator');
INSERT INTO "jobnet_runs" VALUES('1a7198039c0428dfa1d3','default','held',1017185133652797115,1817199000000000,'2027-08-02','{"n":"2"}',NULL,NULL,'batch:1:batch','waiting',NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,0,0,NULL,1,NULL,'operator');
INSERT INTO "jobnet_runs" VALUES('1a7198039c0428dfa1d4','default','held',1017185133652797115,1817199000000000,'2027-08-02','{"n":"3"}',NULL,NULL,'batch:2:batch','waiting',NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,0,0,NULL,1,NULL,'operator');
INSERT INTO "jobnet_runs" VALUES('1a7198039c0428dfa1d5','default','listening',1017185133652797116,1817199000000000,'2027-08-02',NULL,NULL,NULL,NULL,'running',NULL,NULL,NULL,NULL,1817199000000000,NULL,'a',0,0,0,0,NULL,1,NULL,'operator');
INSERT INTO "jobnet_runs" VALUES('1a7198039c0428dfa1d6','default','retrying',1017185133652797117,1817199000000000,'2027-08-02',NULL,NULL,NULL,NULL,'running',NULL,NULL,NULL,NULL,1817199000000000,NULL,'a',0,0,0,0,NULL,1,NULL,'operator');
INSERT INTO "jobnet_runs" VALUES('1a7198039c0428dfa1d7','default','running',1017185133652797118,1817199000000000,'2027-08-02',NULL,NULL,NULL,NULL,'running',NULL,NULL,NULL,NULL,1817199000000000,NULL,'a',1,0,0,0,NULL,1,NULL,'operator');
INSERT INTO "jobnet_runs" VALUES('1a7198039c0428dfa1d8','default','running',1017185133652797118,1817199000000000,'2027-08-02',NULL,NULL,NULL,NULL,'running',NULL,NULL,NULL,NULL,1817199000000000,NULL,'a',1,0,0,0,NULL,1,NULL,'operator');
INSERT INTO "jobnet_runs" VALUES('1a7198039c0428dfa1d9','default','nested',1017185133652797119,1817199000000000,'2027-08-02',NULL,NULL,NULL,NULL,'running',NULL,NULL,NULL,NULL,1817199000000000,NULL,'a',0,0,0,0,NULL,1,NULL,'operator');
INSERT INTO "jobnet_runs" VALUES('1a7198039c0428dfa1da','default','suspended',1017185133652797120,1817199000000000,'2027-08-02',NULL,NULL,NULL,NULL,'held',NULL,NULL,NULL,NULL,1817199000000000,NULL,'a',0,0,1,0,NULL,1,NULL,'operator');
INSERT INTO "jobnet_runs" VALUES('1a7198039c0428dfa1db','default','backfilled',1017185133652797121,1816660800000000,'2027-07-27',NULL,'daily',NULL,NULL,'held',NULL,NULL,NULL,NULL,1817199000000000,NULL,'a',0,0,0,0,NULL,1,NULL,'operator');
INSERT INTO "jobnet_runs" VALUES('1a7198039c0428dfa1dc','default','backfilled',1017185133652797121,1816747200000000,'2027-07-28',NULL,'daily',NULL,NULL,'waiting',NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,0,0,NULL,1,NULL,'operator');
INSERT INTO "jobnet_runs" VALUES('1a7199bb100400500c63','default','failing',1017185133652797114,1817200800000000,'2027-07-01',NULL,NULL,NULL,'key:invoice-2','new',NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,0,0,NULL,1,NULL,'operator');
CREATE TABLE jobnet_schema (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT jobnet_schema_pkc PRIMARY KEY (version_num)
);
INSERT INTO "jobnet_schema" VALUES('0001');
CREATE TABLE jobnet_spent (
	tenant TEXT NOT NULL, 
	jobnet TEXT NOT NULL, 
	job TEXT NOT NULL, 
	PRIMARY KEY (tenant, jobnet, job)
);
INSERT INTO "jobnet_spent" VALUES('default','nightly','once');
CREATE TABLE jobnet_subscriptions (
	trigger_id BIGINT NOT NULL, 
	topic TEXT NOT NULL, 
	tenant TEXT NOT NULL, 
	PRIMARY KEY (trigger_id, topic)
);
INSERT INTO "jobnet_subscriptions" VALUES(1017185133652797124,'signal:left','default');
INSERT INTO "jobnet_subscriptions" VALUES(1017185133652797124,'signal:right','default');
INSERT INTO "jobnet_subscriptions" VALUES(1017185133652797126,'file::/in/*.csv','default');
INSERT INTO "jobnet_subscriptions" VALUES(1017185133652797130,'ended:fresh','default');
CREATE TABLE jobnet_tenants (
	name TEXT NOT NULL, 
	weight FLOAT NOT NULL, 
	max_runs INTEGER, 
	resources TEXT NOT NULL, 
	paused BOOLEAN NOT NULL, 
	PRIMARY KEY (name)
);
INSERT INTO "jobnet_tenants" VALUES('default',1.0,NULL,'{"ledger":1}',0);
INSERT INTO "jobnet_tenants" VALUES('birch',2.5,7,'{}',1);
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
INSERT INTO "jobnet_tokens" VALUES('viewer-6','289f69203b3eb034bf60c38426c8cb25bd8fa7674c49b5c5258542935f381d29','viewer','default','viewer',1817200800000000,1817200800000000);
CREATE TABLE jobnet_triggers (
	id BIGINT NOT NULL, 
	tenant TEXT NOT NULL, 
	jobnet TEXT NOT NULL, 
	"key" TEXT NOT NULL, 
	timing TEXT NOT NULL, 
	version BIGINT, 
	since BIGINT NOT NULL, 
	next_at BIGINT, 
	due_at BIGINT, 
	business_date TEXT, 
	last_at BIGINT, 
	count BIGINT NOT NULL, 
	pauses INTEGER NOT NULL, 
	error TEXT, 
	memo TEXT, 
	PRIMARY KEY (id)
);
INSERT INTO "jobnet_triggers" VALUES(1017185133652797111,'birch','nightly','night','20d61f8b75fbbcb0',NULL,1816927800000000,NULL,NULL,NULL,1816956000000000,0,4,NULL,'{"gaps":[[1817028000000000,null]]}');
INSERT INTO "jobnet_triggers" VALUES(1017185133652797113,'default','nightly','night','7123803ad5e1bb02',NULL,1816927800000000,1817251200000000,1817251278154000,'2027-08-03',1817164800000000,0,0,NULL,NULL);
INSERT INTO "jobnet_triggers" VALUES(1017185133652797122,'default','backfilled','daily','ab038cb0c9cdfe9e',NULL,1816927800000000,NULL,NULL,NULL,NULL,0,0,NULL,NULL);
INSERT INTO "jobnet_triggers" VALUES(1017185133652797124,'default','paired','both','5814117c539ed5d9',NULL,1816927800000000,NULL,NULL,NULL,NULL,0,0,NULL,'{"pending":{"signal:right":[],"signal:left":[[1817199000000000,null,{"side":"first"}],[1817199000000000,"2027-08-01",{"side":"second"}]]}}');
INSERT INTO "jobnet_triggers" VALUES(1017185133652797126,'default','files','arrival','92a6a1376147771b',NULL,1816927800000000,NULL,NULL,NULL,NULL,1,0,NULL,'{"files":{"file::/in/*.csv":["10:1 /in/old.csv"]}}');
INSERT INTO "jobnet_triggers" VALUES(1017185133652797128,'default','counted','thrice','1a4547e87ac3e031',NULL,1816927800000000,1817273400000000,1817273400000000,'2027-08-03',1817100600000000,2,0,NULL,NULL);
INSERT INTO "jobnet_triggers" VALUES(1017185133652797130,'default','fresh','stale','17cf4b96a313ec16',NULL,1816927800000000,1817254800000000,1817254800000000,'2027-08-03',1817146800000000,0,0,NULL,NULL);
INSERT INTO "jobnet_triggers" VALUES(1017185133652797132,'default','late-night','close','95fb9de690422f3d',NULL,1816927800000000,1817247600000000,1817247600000000,'2027-08-02',1816988400000000,0,0,NULL,NULL);
INSERT INTO "jobnet_triggers" VALUES(1017185133652797134,'default','planned','usual','47274652abad92de',NULL,1816927800000000,1817247600000000,1817247600000000,'2027-08-02',1816988400000000,0,0,NULL,NULL);
INSERT INTO "jobnet_triggers" VALUES(1017185133652797135,'default','planned','summer/noon','6af2922f9099efdf',NULL,1816927800000000,1817373600000000,1817373600000000,'2027-08-04',NULL,0,0,NULL,NULL);
INSERT INTO "jobnet_triggers" VALUES(1017185133652797137,'default','paused','daily','92339df81e204a8e',NULL,1816927800000000,NULL,NULL,NULL,1816952400000000,0,2,NULL,'{"gaps":[[1817028000000000,null]]}');
INSERT INTO "jobnet_triggers" VALUES(1017185133652797139,'default','half-paused','early','44f255cc8c837bf0',NULL,1816927800000000,NULL,NULL,NULL,1816948800000000,0,1,NULL,'{"gaps":[[1817028000000000,null]]}');
INSERT INTO "jobnet_triggers" VALUES(1017185133652797140,'default','half-paused','late','afed9da04a3c5fd2',NULL,1816927800000000,1817215200000000,1817215200000000,'2027-08-02',1817128800000000,0,0,NULL,NULL);
INSERT INTO "jobnet_triggers" VALUES(1017185133652797142,'default','kinds','quartz','2ed51f797b4a728c',NULL,1816927800000000,1832893200000000,1832893200000000,'2028-01-31',NULL,0,0,NULL,NULL);
INSERT INTO "jobnet_triggers" VALUES(1017185133652797143,'default','kinds','month-end','9d26b301b2ee82fc',NULL,1816927800000000,NULL,NULL,NULL,NULL,0,0,NULL,NULL);
INSERT INTO "jobnet_triggers" VALUES(1017185133652797144,'default','kinds','fields','2a20f4fe901e81a1',NULL,1816927800000000,1829948400000000,1829948400000000,'2027-12-28',NULL,0,0,NULL,NULL);
INSERT INTO "jobnet_triggers" VALUES(1017185133652797145,'default','kinds','once','e9b04511098a83de',NULL,1816927800000000,1830326400000000,1830326400000000,'2028-01-01',NULL,0,0,NULL,NULL);
CREATE TABLE jobnet_usage (
	at BIGINT NOT NULL, 
	node TEXT NOT NULL, 
	jobs INTEGER NOT NULL, 
	cap INTEGER NOT NULL, 
	PRIMARY KEY (at, node)
);
INSERT INTO "jobnet_usage" VALUES(1816927200000000,'a',2,20);
INSERT INTO "jobnet_usage" VALUES(1816927800000000,'a',1,9);
INSERT INTO "jobnet_usage" VALUES(1816930800000000,'a',1,9);
INSERT INTO "jobnet_usage" VALUES(1816934400000000,'a',0,9);
INSERT INTO "jobnet_usage" VALUES(1816948800000000,'a',1,9);
INSERT INTO "jobnet_usage" VALUES(1816952400000000,'a',1,9);
INSERT INTO "jobnet_usage" VALUES(1816956000000000,'a',2,9);
INSERT INTO "jobnet_usage" VALUES(1816988400000000,'a',2,8);
INSERT INTO "jobnet_usage" VALUES(1816992000000000,'a',2,8);
INSERT INTO "jobnet_usage" VALUES(1816992300000000,'a',1,8);
INSERT INTO "jobnet_usage" VALUES(1816992600000000,'a',1,8);
INSERT INTO "jobnet_usage" VALUES(1816999200000000,'a',0,8);
INSERT INTO "jobnet_usage" VALUES(1817028000000000,'a',2,9);
INSERT INTO "jobnet_usage" VALUES(1817031600000000,'a',1,9);
INSERT INTO "jobnet_usage" VALUES(1817038800000000,'a',1,9);
INSERT INTO "jobnet_usage" VALUES(1817042400000000,'a',1,9);
INSERT INTO "jobnet_usage" VALUES(1817074800000000,'a',0,8);
INSERT INTO "jobnet_usage" VALUES(1817182800000000,'a',4,9);
INSERT INTO "jobnet_usage" VALUES(1817183100000000,'a',1,9);
INSERT INTO "jobnet_usage" VALUES(1817183400000000,'a',0,9);
INSERT INTO "jobnet_usage" VALUES(1817186400000000,'a',0,9);
INSERT INTO "jobnet_usage" VALUES(1817199000000000,'a',5,9);
INSERT INTO "jobnet_usage" VALUES(1817200800000000,'a',1,9);
CREATE TABLE jobnet_versions (
	id BIGINT NOT NULL, 
	tenant TEXT NOT NULL, 
	jobnet TEXT NOT NULL, 
	number INTEGER NOT NULL, 
	body TEXT NOT NULL, 
	applied_at BIGINT NOT NULL, 
	who TEXT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "jobnet_versions" VALUES(3839860782103992451,'default','gone',1,'{"timezone":"Europe/Paris","jobs":{"main":{"run":"1m"}}}',1816927200000000,'operator');
INSERT INTO "jobnet_versions" VALUES(3839860782103992452,'default','failing',1,'{"timezone":"Europe/Paris","jobs":{"old":{"run":"1m"}}}',1816927200000000,'operator');
INSERT INTO "jobnet_versions" VALUES(1017185133652797110,'birch','nightly',1,'{"timezone":"Asia/Tokyo","triggers":{"night":{"cron":"0 23 * * *"}},"jobs":{"main":{"run":"1m"}}}',1816927800000000,'operator');
INSERT INTO "jobnet_versions" VALUES(1017185133652797112,'default','nightly',1,'{"description":"Cl\u00f4ture \u2713","timezone":"Europe/Paris","params":{"region":"east"},"late":{"start":"10m","end":"2h"},"notify":{"to":["ops","unbound"],"when":["error","warning"]},"triggers":{"night":{"cron":"0 2 * * *","jitter":"2m"}},"jobs":{"extract":{"run":"5m","env":{"PASSWORD":{"secret":"ledger"}},"timeout":"1h"},"load":{"run":"5m warning","after":["extract"]},"once":{"run":"1m","reschedule":false}}}',1816927800000000,'operator');
INSERT INTO "jobnet_versions" VALUES(1017185133652797114,'default','failing',2,'{"timezone":"Europe/Paris","notify":{"to":["ops"]},"jobs":{"first":{"run":"1m"},"second":{"run":"1m error","after":["first"]},"third":{"run":"1m","after":["second"]}}}',1816927800000000,'operator');
INSERT INTO "jobnet_versions" VALUES(1017185133652797115,'default','held',1,'{"timezone":"Europe/Paris","params":{"n":""},"jobs":{"prepare":{"run":"1m"},"approve":{"run":"1m","after":["prepare"],"hold":true}}}',1816927800000000,'operator');
INSERT INTO "jobnet_versions" VALUES(1017185133652797116,'default','listening',1,'{"timezone":"Europe/Paris","jobs":{"go":{"wait_for":{"signal":"go"},"timeout":"1d"},"then":{"run":"1m","after":["go"]}}}',1816927800000000,'operator');
INSERT INTO "jobnet_versions" VALUES(1017185133652797117,'default','retrying',1,'{"timezone":"Europe/Paris","jobs":{"main":{"run":"1m error","retries":2,"retry_delay":"1h"}}}',1816927800000000,'operator');
INSERT INTO "jobnet_versions" VALUES(1017185133652797118,'default','running',1,'{"timezone":"Europe/Paris","overlap":"allow","jobs":{"main":{"run":"3h","uses":["ledger"]}}}',1816927800000000,'operator');
INSERT INTO "jobnet_versions" VALUES(1017185133652797119,'default','nested',1,'{"timezone":"Europe/Paris","jobs":{"inner":{"include":"held","params":{"n":"inner"}},"later":{"run":"1m","offset":"2h"}},"included":{"held":{"timezone":"Europe/Paris","params":{"n":""},"jobs":{"prepare":{"run":"1m"},"approve":{"run":"1m","after":["prepare"],"hold":true}}}}}',1816927800000000,'operator');
INSERT INTO "jobnet_versions" VALUES(1017185133652797120,'default','suspended',1,'{"timezone":"Europe/Paris","serial":true,"jobs":{"first":{"run":"1m"},"second":{"run":"1m"}}}',1816927800000000,'operator');
INSERT INTO "jobnet_versions" VALUES(1017185133652797121,'default','backfilled',1,'{"timezone":"Europe/Paris","triggers":{"daily":{"cron":"0 6 * * *","ends":"2027-07-30"}},"jobs":{"main":{"run":"1m","hold":true}}}',1816927800000000,'operator');
INSERT INTO "jobnet_versions" VALUES(1017185133652797123,'default','paired',1,'{"timezone":"Europe/Paris","triggers":{"both":{"events":{"all":[{"signal":"left"},{"signal":"right"}]}}},"jobs":{"main":{"run":"1m"}}}',1816927800000000,'operator');
INSERT INTO "jobnet_versions" VALUES(1017185133652797125,'default','files',1,'{"timezone":"Europe/Paris","triggers":{"arrival":{"events":{"any":[{"file":"/in/*.csv"}]}}},"jobs":{"main":{"run":"1m"}}}',1816927800000000,'operator');
INSERT INTO "jobnet_versions" VALUES(1017185133652797127,'default','counted',1,'{"timezone":"Europe/Paris","triggers":{"thrice":{"every":"2d","count":3}},"jobs":{"main":{"run":"1m"}}}',1816927800000000,'operator');
INSERT INTO "jobnet_versions" VALUES(1017185133652797129,'default','fresh',1,'{"timezone":"Europe/Paris","triggers":{"stale":{"since_success":"30 hours","exclude":[]}},"jobs":{"main":{"run":"1m"}}}',1816927800000000,'operator');
INSERT INTO "jobnet_versions" VALUES(1017185133652797131,'default','late-night',1,'{"timezone":"Europe/Paris","triggers":{"close":{"business_day":["25:00"],"calendar":{"holidays":"FR","closed":["2027-08-04"]},"begins":"2027-07-29","ends":"2027-08-31"}},"jobs":{"main":{"run":"1m"}}}',1816927800000000,'operator');
INSERT INTO "jobnet_versions" VALUES(1017185133652797133,'default','planned',1,'{"timezone":"Europe/Paris","triggers":{"usual":{"business_day":["25:00"]}},"jobs":{"main":{"run":"1m"}},"plans":{"summer":{"begins":"2027-08-04","ends":"2027-08-05","triggers":{"noon":{"cron":"0 12 * * *"}}}}}',1816927800000000,'operator');
INSERT INTO "jobnet_versions" VALUES(1017185133652797136,'default','paused',1,'{"timezone":"Europe/Paris","triggers":{"daily":{"cron":"0 15 * * *"}},"jobs":{"main":{"run":"1m"}}}',1816927800000000,'operator');
INSERT INTO "jobnet_versions" VALUES(1017185133652797138,'default','half-paused',1,'{"timezone":"Europe/Paris","triggers":{"early":{"cron":"0 14 * * *"},"late":{"cron":"0 16 * * *"}},"jobs":{"main":{"run":"1m"}}}',1816927800000000,'operator');
INSERT INTO "jobnet_versions" VALUES(1017185133652797141,'default','kinds',1,'{"timezone":"Europe/Paris","params":{"a":""},"triggers":{"quartz":{"quartz":"0 0 2 L * ? 2028"},"month-end":{"nth_business_day":[-1],"time":["22:00"],"calendar":{"holidays":"FR","closed":["2027-08-04"]},"enabled":false},"fields":{"datetime":{"months":[12],"days":[25],"hours":[0]},"calendar":{"holidays":"FR","closed":["2027-08-04"]},"if_closed":"next","shift":1},"once":{"at":["2028-01-01 09:00"],"params":{"a":"b"}}},"jobs":{"call":{"call":"books.jobs:load","cwd":"/srv"},"task":{"task":"shop.tasks.price","args":[1,"2"],"kwargs":{"batch":500},"idempotent":true},"http":{"http":{"url":"https://example.com/ping","method":"POST","json":{"a":1}},"queueless":true},"list":{"run":["echo","a b"],"stdin":"text","warn_codes":[3],"after":["call"],"when":{"error":"wait"}}}}',1816927800000000,'operator');
CREATE INDEX jobnet_alerts_channel ON jobnet_alerts (tenant, channel, id);
CREATE INDEX jobnet_commands_by_tenant ON jobnet_commands (tenant, id);
CREATE INDEX jobnet_commands_inbox ON jobnet_commands (id) WHERE done_at IS NULL;
CREATE UNIQUE INDEX jobnet_commands_once ON jobnet_commands (tenant, action, subject, "key") WHERE key IS NOT NULL;
CREATE INDEX jobnet_commands_subject ON jobnet_commands (tenant, subject, id);
CREATE INDEX jobnet_jobnets_including ON jobnet_jobnets (tenant) WHERE includes;
CREATE INDEX jobnet_runs_by_jobnet ON jobnet_runs (tenant, jobnet, scheduled_at, id);
CREATE INDEX jobnet_runs_by_state ON jobnet_runs (state, tenant, scheduled_at, id);
CREATE INDEX jobnet_runs_by_tenant ON jobnet_runs (tenant, scheduled_at, id);
CREATE INDEX jobnet_runs_late ON jobnet_runs (tenant, scheduled_at, id) WHERE late IS NOT NULL;
CREATE INDEX jobnet_runs_new ON jobnet_runs (id) WHERE state = 'new';
CREATE UNIQUE INDEX jobnet_runs_once ON jobnet_runs (tenant, jobnet, "key") WHERE key IS NOT NULL;
CREATE INDEX jobnet_runs_succeeded ON jobnet_runs (tenant, jobnet, business_date) WHERE state IN ('finished', 'warning');
CREATE INDEX jobnet_subscriptions_topic ON jobnet_subscriptions (tenant, topic);
CREATE UNIQUE INDEX jobnet_tokens_digest ON jobnet_tokens (digest);
CREATE INDEX jobnet_triggers_broken ON jobnet_triggers (tenant) WHERE error IS NOT NULL;
CREATE INDEX jobnet_triggers_due ON jobnet_triggers (due_at, tenant, jobnet, "key") WHERE due_at IS NOT NULL;
CREATE INDEX jobnet_triggers_jobnet ON jobnet_triggers (tenant, jobnet);
CREATE UNIQUE INDEX jobnet_versions_number ON jobnet_versions (tenant, jobnet, number);
COMMIT;
