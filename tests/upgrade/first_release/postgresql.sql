SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.jobnet_alerts (
    id bigint NOT NULL,
    tenant text NOT NULL COLLATE pg_catalog."C",
    channel text NOT NULL COLLATE pg_catalog."C",
    jobnet text NOT NULL COLLATE pg_catalog."C",
    run_id text NOT NULL COLLATE pg_catalog."C",
    what text NOT NULL COLLATE pg_catalog."C",
    detail text,
    at bigint NOT NULL
);
CREATE SEQUENCE public.jobnet_alerts_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.jobnet_alerts_id_seq OWNED BY public.jobnet_alerts.id;
CREATE TABLE public.jobnet_blockers (
    tenant text NOT NULL COLLATE pg_catalog."C",
    jobnet text NOT NULL COLLATE pg_catalog."C",
    reason text NOT NULL COLLATE pg_catalog."C",
    detail text NOT NULL
);
CREATE TABLE public.jobnet_channels (
    tenant text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    url text NOT NULL
);
CREATE TABLE public.jobnet_cluster (
    id integer NOT NULL,
    database_id text NOT NULL COLLATE pg_catalog."C",
    epoch bigint NOT NULL,
    revision bigint NOT NULL,
    leader text,
    seen_at bigint,
    figures text NOT NULL
);
CREATE TABLE public.jobnet_commands (
    id bigint NOT NULL,
    tenant text NOT NULL COLLATE pg_catalog."C",
    action text NOT NULL COLLATE pg_catalog."C",
    subject text NOT NULL COLLATE pg_catalog."C",
    at bigint NOT NULL,
    who text NOT NULL,
    comment text,
    options text NOT NULL,
    business_date text COLLATE pg_catalog."C",
    key text COLLATE pg_catalog."C",
    done_at bigint,
    error text
);
CREATE SEQUENCE public.jobnet_commands_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.jobnet_commands_id_seq OWNED BY public.jobnet_commands.id;
CREATE TABLE public.jobnet_jobnets (
    tenant text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    version bigint NOT NULL,
    number integer NOT NULL,
    includes boolean NOT NULL,
    paused boolean NOT NULL,
    deleted boolean NOT NULL
);
CREATE TABLE public.jobnet_jobs (
    run_id text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    phase text NOT NULL COLLATE pg_catalog."C",
    record text NOT NULL
);
CREATE TABLE public.jobnet_node_settings (
    name text NOT NULL COLLATE pg_catalog."C",
    flags text NOT NULL,
    drained boolean NOT NULL
);
CREATE TABLE public.jobnet_nodes (
    name text NOT NULL COLLATE pg_catalog."C",
    state text NOT NULL COLLATE pg_catalog."C",
    incarnation text NOT NULL COLLATE pg_catalog."C",
    flags text NOT NULL,
    since bigint NOT NULL,
    hosted integer NOT NULL,
    running integer NOT NULL,
    queued integer NOT NULL
);
CREATE TABLE public.jobnet_outputs (
    run_id text NOT NULL COLLATE pg_catalog."C",
    attempt text NOT NULL COLLATE pg_catalog."C",
    text text NOT NULL,
    size bigint NOT NULL
);
CREATE TABLE public.jobnet_runs (
    id text NOT NULL COLLATE pg_catalog."C",
    tenant text NOT NULL COLLATE pg_catalog."C",
    jobnet text NOT NULL COLLATE pg_catalog."C",
    version bigint NOT NULL,
    scheduled_at bigint NOT NULL,
    business_date text NOT NULL COLLATE pg_catalog."C",
    params text,
    trigger text COLLATE pg_catalog."C",
    trigger_id bigint,
    key text COLLATE pg_catalog."C",
    state text NOT NULL COLLATE pg_catalog."C",
    reason text COLLATE pg_catalog."C",
    detail text,
    not_before bigint,
    deadline bigint,
    started_at bigint,
    ended_at bigint,
    node text COLLATE pg_catalog."C",
    hosted boolean NOT NULL,
    rerun boolean NOT NULL,
    suspended boolean NOT NULL,
    cancelling boolean NOT NULL,
    late text COLLATE pg_catalog."C",
    stands_for bigint NOT NULL,
    waited_for text COLLATE pg_catalog."C",
    who text
);
CREATE TABLE public.jobnet_schema (
    version_num character varying(32) NOT NULL
);
CREATE TABLE public.jobnet_spent (
    tenant text NOT NULL COLLATE pg_catalog."C",
    jobnet text NOT NULL COLLATE pg_catalog."C",
    job text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.jobnet_subscriptions (
    trigger_id bigint NOT NULL,
    topic text NOT NULL COLLATE pg_catalog."C",
    tenant text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.jobnet_tenants (
    name text NOT NULL COLLATE pg_catalog."C",
    weight double precision NOT NULL,
    max_runs integer,
    resources text NOT NULL,
    paused boolean NOT NULL
);
CREATE TABLE public.jobnet_tokens (
    id text NOT NULL COLLATE pg_catalog."C",
    digest text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL,
    tenant text COLLATE pg_catalog."C",
    role text NOT NULL COLLATE pg_catalog."C",
    created_at bigint NOT NULL,
    revoked_at bigint
);
CREATE TABLE public.jobnet_triggers (
    id bigint NOT NULL,
    tenant text NOT NULL COLLATE pg_catalog."C",
    jobnet text NOT NULL COLLATE pg_catalog."C",
    key text NOT NULL COLLATE pg_catalog."C",
    timing text NOT NULL COLLATE pg_catalog."C",
    version bigint,
    since bigint NOT NULL,
    next_at bigint,
    due_at bigint,
    business_date text COLLATE pg_catalog."C",
    last_at bigint,
    count bigint NOT NULL,
    pauses integer NOT NULL,
    error text,
    memo text
);
CREATE TABLE public.jobnet_usage (
    at bigint NOT NULL,
    node text NOT NULL COLLATE pg_catalog."C",
    jobs integer NOT NULL,
    cap integer NOT NULL
);
CREATE TABLE public.jobnet_versions (
    id bigint NOT NULL,
    tenant text NOT NULL COLLATE pg_catalog."C",
    jobnet text NOT NULL COLLATE pg_catalog."C",
    number integer NOT NULL,
    body text NOT NULL,
    applied_at bigint NOT NULL,
    who text NOT NULL
);
ALTER TABLE ONLY public.jobnet_alerts ALTER COLUMN id SET DEFAULT nextval('public.jobnet_alerts_id_seq'::regclass);
ALTER TABLE ONLY public.jobnet_commands ALTER COLUMN id SET DEFAULT nextval('public.jobnet_commands_id_seq'::regclass);
INSERT INTO public.jobnet_alerts VALUES (1, 'default', 'ops', 'nightly', '1a70d2ad94a5b0a279b6', 'warning', NULL, 1816992678154000);
INSERT INTO public.jobnet_alerts VALUES (2, 'default', 'unbound', 'nightly', '1a70d2ad94a5b0a279b6', 'warning', NULL, 1816992678154000);
INSERT INTO public.jobnet_alerts VALUES (3, 'default', 'ops', 'failing', '1a70f4ef900563e6b265', 'error', 'Job second ended error.', 1817028120000000);
INSERT INTO public.jobnet_alerts VALUES (4, 'default', 'ops', 'failing', '1a70f4ef900563e6b265', 'error', 'Job second ended error.', 1817031660000000);
INSERT INTO public.jobnet_alerts VALUES (5, 'default', 'ops', 'nightly', '1a7188908807c8f3e779', 'warning', NULL, 1817183400000000);
INSERT INTO public.jobnet_alerts VALUES (6, 'default', 'unbound', 'nightly', '1a7188908807c8f3e779', 'warning', NULL, 1817183400000000);
INSERT INTO public.jobnet_blockers VALUES ('default', 'held', 'overlap', 'Run 1a7198039c025dee8729 holds the lock of held.');
INSERT INTO public.jobnet_blockers VALUES ('default', 'backfilled', 'overlap', 'Run 1a7198039c025dee8732 holds the lock of backfilled.');
INSERT INTO public.jobnet_channels VALUES ('default', 'ops', 'json://localhost/hook');
INSERT INTO public.jobnet_cluster VALUES (1, '7fc38de9ae5856c2f97387c6410161c1', 1, 10, NULL, 1817200800000000, '{"demand":{"":[2,0]},"ended":[["default","finished","",16],["birch","finished","",1],["default","warning","",2],["default","error","",2],["default","missed","scheduler_down",1]],"lags":[21,0,0,0,0,0,0,1,0,4],"lag_sum":190338.15399999998}');
INSERT INTO public.jobnet_commands VALUES (1, 'default', 'apply', 'gone', 1816927200000000, 'operator', NULL, '{"number":1}', NULL, NULL, 1816927200000000, NULL);
INSERT INTO public.jobnet_commands VALUES (2, 'default', 'apply', 'failing', 1816927200000000, 'operator', NULL, '{"number":1}', NULL, NULL, 1816927200000000, NULL);
INSERT INTO public.jobnet_commands VALUES (3, 'default', 'delete', 'gone', 1816927800000000, 'operator', NULL, '{}', NULL, NULL, 1816927800000000, NULL);
INSERT INTO public.jobnet_commands VALUES (4, 'birch', 'apply', 'nightly', 1816927800000000, 'operator', 'First version', '{"number":1}', NULL, NULL, 1816927800000000, NULL);
INSERT INTO public.jobnet_commands VALUES (5, 'default', 'apply', 'nightly', 1816927800000000, 'operator', 'First version', '{"number":1}', NULL, NULL, 1816927800000000, NULL);
INSERT INTO public.jobnet_commands VALUES (6, 'default', 'apply', 'failing', 1816927800000000, 'operator', 'First version', '{"number":2}', NULL, NULL, 1816927800000000, NULL);
INSERT INTO public.jobnet_commands VALUES (7, 'default', 'apply', 'held', 1816927800000000, 'operator', 'First version', '{"number":1}', NULL, NULL, 1816927800000000, NULL);
INSERT INTO public.jobnet_commands VALUES (8, 'default', 'apply', 'listening', 1816927800000000, 'operator', 'First version', '{"number":1}', NULL, NULL, 1816927800000000, NULL);
INSERT INTO public.jobnet_commands VALUES (9, 'default', 'apply', 'retrying', 1816927800000000, 'operator', 'First version', '{"number":1}', NULL, NULL, 1816927800000000, NULL);
INSERT INTO public.jobnet_commands VALUES (10, 'default', 'apply', 'running', 1816927800000000, 'operator', 'First version', '{"number":1}', NULL, NULL, 1816927800000000, NULL);
INSERT INTO public.jobnet_commands VALUES (11, 'default', 'apply', 'nested', 1816927800000000, 'operator', 'First version', '{"number":1}', NULL, NULL, 1816927800000000, NULL);
INSERT INTO public.jobnet_commands VALUES (12, 'default', 'apply', 'suspended', 1816927800000000, 'operator', 'First version', '{"number":1}', NULL, NULL, 1816927800000000, NULL);
INSERT INTO public.jobnet_commands VALUES (13, 'default', 'apply', 'backfilled', 1816927800000000, 'operator', 'First version', '{"number":1}', NULL, NULL, 1816927800000000, NULL);
INSERT INTO public.jobnet_commands VALUES (14, 'default', 'apply', 'paired', 1816927800000000, 'operator', 'First version', '{"number":1}', NULL, NULL, 1816927800000000, NULL);
INSERT INTO public.jobnet_commands VALUES (15, 'default', 'apply', 'files', 1816927800000000, 'operator', 'First version', '{"number":1}', NULL, NULL, 1816927800000000, NULL);
INSERT INTO public.jobnet_commands VALUES (16, 'default', 'apply', 'counted', 1816927800000000, 'operator', 'First version', '{"number":1}', NULL, NULL, 1816927800000000, NULL);
INSERT INTO public.jobnet_commands VALUES (17, 'default', 'apply', 'fresh', 1816927800000000, 'operator', 'First version', '{"number":1}', NULL, NULL, 1816927800000000, NULL);
INSERT INTO public.jobnet_commands VALUES (18, 'default', 'apply', 'late-night', 1816927800000000, 'operator', 'First version', '{"number":1}', NULL, NULL, 1816927800000000, NULL);
INSERT INTO public.jobnet_commands VALUES (19, 'default', 'apply', 'planned', 1816927800000000, 'operator', 'First version', '{"number":1}', NULL, NULL, 1816927800000000, NULL);
INSERT INTO public.jobnet_commands VALUES (20, 'default', 'apply', 'paused', 1816927800000000, 'operator', 'First version', '{"number":1}', NULL, NULL, 1816927800000000, NULL);
INSERT INTO public.jobnet_commands VALUES (21, 'default', 'apply', 'half-paused', 1816927800000000, 'operator', 'First version', '{"number":1}', NULL, NULL, 1816927800000000, NULL);
INSERT INTO public.jobnet_commands VALUES (22, 'default', 'apply', 'kinds', 1816927800000000, 'operator', 'First version', '{"number":1}', NULL, NULL, 1816927800000000, NULL);
INSERT INTO public.jobnet_commands VALUES (23, 'default', 'channel set', 'ops', 1816927800000000, 'operator', NULL, '{}', NULL, NULL, 1816927800000000, NULL);
INSERT INTO public.jobnet_commands VALUES (24, 'default', 'node set', 'a', 1816927800000000, 'operator', NULL, '{"jobnets":30,"jobs":"00:00-12:00=8,12:00-24:00=9","timezone":"Asia/Tokyo","groups":["blue"],"reset":false}', NULL, NULL, 1816927800000000, NULL);
INSERT INTO public.jobnet_commands VALUES (25, 'default', 'node drain', 'a', 1816927800000000, 'operator', NULL, '{"reset":false}', NULL, NULL, 1816927800000000, NULL);
INSERT INTO public.jobnet_commands VALUES (26, 'default', 'node resume', 'a', 1816927800000000, 'operator', NULL, '{"reset":false}', NULL, NULL, 1816927800000000, NULL);
INSERT INTO public.jobnet_commands VALUES (27, 'birch', 'tenant set', 'birch', 1816927800000000, 'operator', NULL, '{"weight":2.5,"max_runs":7,"no_max_runs":false}', NULL, NULL, 1816927800000000, NULL);
INSERT INTO public.jobnet_commands VALUES (28, 'default', 'pause', 'paused', 1817028000000000, 'operator', 'Audit', '{}', NULL, NULL, 1817028000000000, NULL);
INSERT INTO public.jobnet_commands VALUES (29, 'default', 'pause', 'half-paused', 1817028000000000, 'operator', NULL, '{"trigger":"early"}', NULL, NULL, 1817028000000000, NULL);
INSERT INTO public.jobnet_commands VALUES (30, 'birch', 'tenant pause', 'birch', 1817028000000000, 'operator', NULL, '{}', NULL, NULL, 1817028000000000, NULL);
INSERT INTO public.jobnet_commands VALUES (31, 'default', 'submit', 'failing', 1817028000000000, 'operator', 'By hand', '{"runs":1}', NULL, NULL, 1817028000000000, NULL);
INSERT INTO public.jobnet_commands VALUES (32, 'default', 'rerun', '1a70f4ef900563e6b265', 1817031600000000, 'operator', NULL, '{"from":null,"only":null,"all":false,"latest":false,"version":570131486766035169}', NULL, 'key:again', 1817031600000000, NULL);
INSERT INTO public.jobnet_commands VALUES (33, 'default', 'backfill', 'half-paused', 1817182800000000, 'operator', NULL, '{"start":"2027-08-01","until":"2027-08-02","runs":1}', NULL, NULL, 1817182800000000, NULL);
INSERT INTO public.jobnet_commands VALUES (34, 'default', 'backfill', 'backfilled', 1817199000000000, 'operator', NULL, '{"start":"2027-07-27","until":"2027-07-29","runs":2}', NULL, NULL, 1817199000000000, NULL);
INSERT INTO public.jobnet_commands VALUES (35, 'default', 'signal', 'left', 1817199000000000, 'operator', NULL, '{"params":{"side":"first"},"business_date":null}', NULL, 'left-1', 1817199000000000, NULL);
INSERT INTO public.jobnet_commands VALUES (36, 'default', 'signal', 'left', 1817199000000000, 'operator', NULL, '{"params":{"side":"second"},"business_date":"2027-08-01"}', '2027-08-01', NULL, 1817199000000000, NULL);
INSERT INTO public.jobnet_commands VALUES (37, 'default', 'suspend', '1a7198039c025dee8731', 1817199030000000, 'operator', NULL, '{}', NULL, '4f6036a1dea277ec3e1838a24e31d72e', 1817199030000000, NULL);
INSERT INTO public.jobnet_commands VALUES (38, 'default', 'continue', '1a7198039c025dee8731', 1817200800000000, 'operator', 'Go on', '{}', NULL, '51d58cf6e572ba3b8546844ae0fd6627', NULL, NULL);
INSERT INTO public.jobnet_commands VALUES (39, 'default', 'token create', 'admin-6', 1817200800000000, 'operator', NULL, '{"role":"admin","all_tenants":false}', NULL, NULL, 1817200800000000, NULL);
INSERT INTO public.jobnet_commands VALUES (40, 'default', 'token create', 'viewer-6', 1817200800000000, 'operator', NULL, '{"role":"viewer","all_tenants":false}', NULL, NULL, 1817200800000000, NULL);
INSERT INTO public.jobnet_commands VALUES (41, 'default', 'token revoke', 'viewer-6', 1817200800000000, 'operator', NULL, '{}', NULL, NULL, 1817200800000000, NULL);
INSERT INTO public.jobnet_jobnets VALUES ('default', 'gone', 4299855249555157485, 1, false, false, true);
INSERT INTO public.jobnet_jobnets VALUES ('birch', 'nightly', 570131486766035165, 1, false, false, false);
INSERT INTO public.jobnet_jobnets VALUES ('default', 'nightly', 570131486766035167, 1, false, false, false);
INSERT INTO public.jobnet_jobnets VALUES ('default', 'failing', 570131486766035169, 2, false, false, false);
INSERT INTO public.jobnet_jobnets VALUES ('default', 'held', 570131486766035170, 1, false, false, false);
INSERT INTO public.jobnet_jobnets VALUES ('default', 'listening', 570131486766035171, 1, false, false, false);
INSERT INTO public.jobnet_jobnets VALUES ('default', 'retrying', 570131486766035172, 1, false, false, false);
INSERT INTO public.jobnet_jobnets VALUES ('default', 'running', 570131486766035173, 1, false, false, false);
INSERT INTO public.jobnet_jobnets VALUES ('default', 'nested', 570131486766035174, 1, true, false, false);
INSERT INTO public.jobnet_jobnets VALUES ('default', 'suspended', 570131486766035175, 1, false, false, false);
INSERT INTO public.jobnet_jobnets VALUES ('default', 'backfilled', 570131486766035176, 1, false, false, false);
INSERT INTO public.jobnet_jobnets VALUES ('default', 'paired', 570131486766035178, 1, false, false, false);
INSERT INTO public.jobnet_jobnets VALUES ('default', 'files', 570131486766035180, 1, false, false, false);
INSERT INTO public.jobnet_jobnets VALUES ('default', 'counted', 570131486766035182, 1, false, false, false);
INSERT INTO public.jobnet_jobnets VALUES ('default', 'fresh', 570131486766035184, 1, false, false, false);
INSERT INTO public.jobnet_jobnets VALUES ('default', 'late-night', 570131486766035186, 1, false, false, false);
INSERT INTO public.jobnet_jobnets VALUES ('default', 'planned', 570131486766035188, 1, false, false, false);
INSERT INTO public.jobnet_jobnets VALUES ('default', 'half-paused', 570131486766035193, 1, false, false, false);
INSERT INTO public.jobnet_jobnets VALUES ('default', 'kinds', 570131486766035196, 1, false, false, false);
INSERT INTO public.jobnet_jobnets VALUES ('default', 'paused', 570131486766035191, 1, false, true, false);
INSERT INTO public.jobnet_jobs VALUES ('1a70acd68807ae7ed120', 'main', 'finished', '{"at":1816952400000000,"outputs":{"rows":"14"},"attempts":[{"id":"5638b56bc24445787e7fd9500dd0deea","node":"a","sent_at":1816952400000000,"started_at":1816952400000000,"ended_at":1816952460000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-8c8e2cd33613b24b","lease":300000000}]}');
INSERT INTO public.jobnet_jobs VALUES ('1a7094ce300115058427', 'old', 'finished', '{"at":1816927200000000,"outputs":{"rows":"14"},"attempts":[{"id":"d60855cb2fca6f7eb4453ff77ca85f63","node":"a","sent_at":1816927200000000,"started_at":1816927200000000,"ended_at":1816927260000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-8c8e2cd33613b24b","lease":300000000}]}');
INSERT INTO public.jobnet_jobs VALUES ('1a7094ce300115058426', 'main', 'finished', '{"at":1816927200000000,"outputs":{"rows":"14"},"attempts":[{"id":"65b5093792193d3cbdcaab96f7c22b93","node":"a","sent_at":1816927200000000,"started_at":1816927200000000,"ended_at":1816927260000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-8c8e2cd33613b24b","lease":300000000}]}');
INSERT INTO public.jobnet_jobs VALUES ('1a709560ac07de033604', 'main', 'finished', '{"at":1816927800000000,"outputs":{"rows":"14"},"attempts":[{"id":"816c799cef87005bdfe64559284d0d81","node":"a","sent_at":1816927800000000,"started_at":1816927800000000,"ended_at":1816927860000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-8c8e2cd33613b24b","lease":300000000}]}');
INSERT INTO public.jobnet_jobs VALUES ('1a70983d180247f10a6e', 'main', 'finished', '{"at":1816930800000000,"outputs":{"rows":"14"},"attempts":[{"id":"bda9395f4df096b8767135b29ce6c00a","node":"a","sent_at":1816930800000000,"started_at":1816930800000000,"ended_at":1816930860000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-8c8e2cd33613b24b","lease":300000000}]}');
INSERT INTO public.jobnet_jobs VALUES ('1a70cf2b9804acaa605a', 'main', 'finished', '{"at":1816988400000000,"outputs":{"rows":"14"},"attempts":[{"id":"080eeb0c9c7783834d9c735a8dbdeb0c","node":"a","sent_at":1816988400000000,"started_at":1816988400000000,"ended_at":1816988460000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-8c8e2cd33613b24b","lease":300000000}]}');
INSERT INTO public.jobnet_jobs VALUES ('1a70a967a0034175b2df', 'main', 'finished', '{"at":1816948800000000,"outputs":{"rows":"14"},"attempts":[{"id":"2059c1210fe24d1506d7946cde868737","node":"a","sent_at":1816948800000000,"started_at":1816948800000000,"ended_at":1816948860000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-8c8e2cd33613b24b","lease":300000000}]}');
INSERT INTO public.jobnet_jobs VALUES ('1a70cf2b9804acaa605b', 'main', 'finished', '{"at":1816988400000000,"outputs":{"rows":"14"},"attempts":[{"id":"cc8d178012642e043bfbe67ee039b7b3","node":"a","sent_at":1816988400000000,"started_at":1816988400000000,"ended_at":1816988460000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-8c8e2cd33613b24b","lease":300000000}]}');
INSERT INTO public.jobnet_jobs VALUES ('1a70b04570075f684d9c', 'main', 'finished', '{"at":1816956000000000,"outputs":{"rows":"14"},"attempts":[{"id":"4e618749dd936ae89bc206e475f5746c","node":"a","sent_at":1816956000000000,"started_at":1816956000000000,"ended_at":1816956060000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-8c8e2cd33613b24b","lease":300000000}]}');
INSERT INTO public.jobnet_jobs VALUES ('1a70b04570075f684d9d', 'main', 'finished', '{"at":1816956000000000,"outputs":{"rows":"14"},"attempts":[{"id":"074eaeaeaa90424fd1bf845bd4025a43","node":"a","sent_at":1816956000000000,"started_at":1816956000000000,"ended_at":1816956060000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-8c8e2cd33613b24b","lease":300000000}]}');
INSERT INTO public.jobnet_jobs VALUES ('1a70d2ad94a5b0a279b6', 'load', 'warning', '{"at":1816992378154000,"outputs":{"rows":"14"},"attempts":[{"id":"af36cc864ae603d48e991ed30d56e66e","node":"a","sent_at":1816992378154000,"started_at":1816992378154000,"ended_at":1816992678154000,"state":"warning","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-8c8e2cd33613b24b","lease":300000000}]}');
INSERT INTO public.jobnet_jobs VALUES ('1a70d2ad94a5b0a279b6', 'once', 'finished', '{"at":1816992078154000,"outputs":{"rows":"14"},"attempts":[{"id":"e6be79cb1b730b4081d1149b9c5a3640","node":"a","sent_at":1816992078154000,"started_at":1816992078154000,"ended_at":1816992138154000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-8c8e2cd33613b24b","lease":300000000}]}');
INSERT INTO public.jobnet_jobs VALUES ('1a70d2ad94a5b0a279b6', 'extract', 'finished', '{"at":1816992078154000,"outputs":{"rows":"14"},"attempts":[{"id":"17cf4261fab98eebe76ccaeea23c52e1","node":"a","sent_at":1816992078154000,"started_at":1816992078154000,"ended_at":1816992378154000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-8c8e2cd33613b24b","lease":300000000}]}');
INSERT INTO public.jobnet_jobs VALUES ('1a70f4ef900563e6b265', 'first', 'finished', '{"at":1817028000000000,"outputs":{"rows":"14"},"attempts":[{"id":"9f43ab65354b1c2f6e17610b4dc9ada0","node":"a","sent_at":1817028000000000,"started_at":1817028000000000,"ended_at":1817028060000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-8c8e2cd33613b24b","lease":300000000}]}');
INSERT INTO public.jobnet_jobs VALUES ('1a70f4ef9000b3b650b9', 'main', 'finished', '{"at":1817028000000000,"outputs":{"rows":"14"},"attempts":[{"id":"e7ce97916ee1184e71df04f0a2df43e8","node":"a","sent_at":1817028000000000,"started_at":1817028000000000,"ended_at":1817028060000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-8c8e2cd33613b24b","lease":300000000}]}');
INSERT INTO public.jobnet_jobs VALUES ('1a70f4ef900563e6b265', 'second', 'error', '{"at":1817031600000000,"outputs":{"rows":"14"},"attempts":[{"id":"64e4005ff433063ded535950aa07fd45","node":"a","sent_at":1817028060000000,"started_at":1817028060000000,"ended_at":1817028120000000,"state":"error","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-8c8e2cd33613b24b","lease":300000000},{"id":"10fc0801408df14dafd709ae15ed414f","node":"a","sent_at":1817031600000000,"started_at":1817031600000000,"ended_at":1817031660000000,"state":"error","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-8c8e2cd33613b24b","lease":300000000}]}');
INSERT INTO public.jobnet_jobs VALUES ('1a70f4ef900563e6b265', 'third', 'error', '{"detail":"Job second ended error.","inherited":true,"attempts":[]}');
INSERT INTO public.jobnet_jobs VALUES ('1a7188908807c8f3e777', 'main', 'finished', '{"at":1817182860000000,"outputs":{"rows":"14"},"attempts":[{"id":"6e9987a4e3353e3a7876a283705f441f","node":"a","sent_at":1817182860000000,"started_at":1817182860000000,"ended_at":1817182920000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-8c8e2cd33613b24b","lease":300000000}]}');
INSERT INTO public.jobnet_jobs VALUES ('1a70ff3c48017731ed63', 'main', 'finished', '{"at":1817038800000000,"outputs":{"rows":"14"},"attempts":[{"id":"7a949ae8bd82212b061d50f8b08feba1","node":"a","sent_at":1817038800000000,"started_at":1817038800000000,"ended_at":1817038860000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-8c8e2cd33613b24b","lease":300000000}]}');
INSERT INTO public.jobnet_jobs VALUES ('1a7102ab3007dcdb1fed', 'main', 'finished', '{"at":1817042400000000,"outputs":{"rows":"14"},"attempts":[{"id":"d22a79606d88a6402159d685b44a07a4","node":"a","sent_at":1817042400000000,"started_at":1817042400000000,"ended_at":1817042460000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-8c8e2cd33613b24b","lease":300000000}]}');
INSERT INTO public.jobnet_jobs VALUES ('1a7188908807c8f3e779', 'once', 'passed', '{"detail":"It has reschedule: false, and was part of an earlier run.","inherited":true,"spent":true,"attempts":[]}');
INSERT INTO public.jobnet_jobs VALUES ('1a7188908807c8f3e779', 'extract', 'finished', '{"at":1817182800000000,"outputs":{"rows":"14"},"attempts":[{"id":"c9bd1acefe9c1b601a94a2c2ff17af57","node":"a","sent_at":1817182800000000,"started_at":1817182800000000,"ended_at":1817183100000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-8c8e2cd33613b24b","lease":300000000}]}');
INSERT INTO public.jobnet_jobs VALUES ('1a7188908807c8f3e776', 'main', 'finished', '{"at":1817182800000000,"outputs":{"rows":"14"},"attempts":[{"id":"e2b62fc968dce17438c14e8d7bee1421","node":"a","sent_at":1817182800000000,"started_at":1817182800000000,"ended_at":1817182860000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-8c8e2cd33613b24b","lease":300000000}]}');
INSERT INTO public.jobnet_jobs VALUES ('1a7188908802eff088ce', 'main', 'finished', '{"at":1817182800000000,"outputs":{"rows":"14"},"attempts":[{"id":"7fa48ea311d8ac2e0e5b893a11c53484","node":"a","sent_at":1817182800000000,"started_at":1817182800000000,"ended_at":1817182860000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-8c8e2cd33613b24b","lease":300000000}]}');
INSERT INTO public.jobnet_jobs VALUES ('1a7188908807c8f3e778', 'main', 'finished', '{"at":1817182800000000,"outputs":{"rows":"14"},"attempts":[{"id":"c69753f079aff81cacb03ca6b4095d43","node":"a","sent_at":1817182800000000,"started_at":1817182800000000,"ended_at":1817182860000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-8c8e2cd33613b24b","lease":300000000}]}');
INSERT INTO public.jobnet_jobs VALUES ('1a7188908807c8f3e779', 'load', 'warning', '{"at":1817183100000000,"outputs":{"rows":"14"},"attempts":[{"id":"80f08f083b90249011404cc1ab40b38e","node":"a","sent_at":1817183100000000,"started_at":1817183100000000,"ended_at":1817183400000000,"state":"warning","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-8c8e2cd33613b24b","lease":300000000}]}');
INSERT INTO public.jobnet_jobs VALUES ('1a7198039c025dee8732', 'main', 'held', '{"detail":"It waits for approval.","attempts":[]}');
INSERT INTO public.jobnet_jobs VALUES ('1a7198039c025dee872c', 'go', 'listening', '{"at":1817285400000000,"detail":"Waits for signal go.","attempts":[{"id":"6f22ee8375f8d0186d417aeff2efa331","node":null,"sent_at":1817199000000000,"started_at":1817199000000000,"ended_at":null,"state":null,"exit_code":null,"detail":null,"incarnation":"","life":"","lease":0}]}');
INSERT INTO public.jobnet_jobs VALUES ('1a7198039c025dee8730', 'inner', 'nested', '{"attempts":[{"id":"8880f30672307a1959511ede8f9c94ff","node":null,"sent_at":1817199000000000,"started_at":1817199000000000,"ended_at":null,"state":null,"exit_code":null,"detail":null,"incarnation":"","life":"","lease":0}]}');
INSERT INTO public.jobnet_jobs VALUES ('1a7198039c025dee8730', 'later', 'timed', '{"at":1817206200000000,"detail":"Its offset ends at 2027-08-02 13:30:00 CEST.","attempts":[]}');
INSERT INTO public.jobnet_jobs VALUES ('1a7198039c025dee872f', 'main', 'queued', '{"at":1817199000000000,"detail":"Waits for a job slot on its host and ledger.","attempts":[]}');
INSERT INTO public.jobnet_jobs VALUES ('1a7198039c025dee872e', 'main', 'running', '{"at":1817199000000000,"attempts":[{"id":"c29e0c01f7f72a6e9522e959a3084a10","node":"a","sent_at":1817199000000000,"started_at":1817199000000000,"ended_at":null,"state":null,"exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-8c8e2cd33613b24b","lease":300000000}]}');
INSERT INTO public.jobnet_jobs VALUES ('1a7198039c025dee8729', 'prepare', 'finished', '{"at":1817199000000000,"outputs":{"rows":"14"},"attempts":[{"id":"308c41c202205199bdcd692406c7fed4","node":"a","sent_at":1817199000000000,"started_at":1817199000000000,"ended_at":1817199060000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-8c8e2cd33613b24b","lease":300000000}]}');
INSERT INTO public.jobnet_jobs VALUES ('1a7198039c025dee8729', 'approve', 'held', '{"detail":"It waits for approval.","attempts":[]}');
INSERT INTO public.jobnet_jobs VALUES ('1a7198039c025dee8730', 'inner/prepare', 'finished', '{"at":1817199000000000,"outputs":{"rows":"14"},"attempts":[{"id":"65ae7b2a48fbd4a9c4fdc82373b8241b","node":"a","sent_at":1817199000000000,"started_at":1817199000000000,"ended_at":1817199060000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-8c8e2cd33613b24b","lease":300000000}]}');
INSERT INTO public.jobnet_jobs VALUES ('1a7198039c025dee8730', 'inner/approve', 'held', '{"detail":"It waits for approval.","attempts":[]}');
INSERT INTO public.jobnet_jobs VALUES ('1a7198039c025dee872d', 'main', 'timed', '{"at":1817202660000000,"outputs":{"rows":"14"},"detail":"It is tried again at 2027-08-02 12:31:00 CEST.","failures":1,"attempts":[{"id":"c02d25d92e02908626380324b76662b6","node":"a","sent_at":1817199000000000,"started_at":1817199000000000,"ended_at":1817199060000000,"state":"error","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-8c8e2cd33613b24b","lease":300000000}]}');
INSERT INTO public.jobnet_jobs VALUES ('1a7198039c025dee8731', 'first', 'finished', '{"at":1817199000000000,"outputs":{"rows":"14"},"attempts":[{"id":"e0f6adffc67d83a74809ffb8e1f9ee34","node":"a","sent_at":1817199000000000,"started_at":1817199000000000,"ended_at":1817199060000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-8c8e2cd33613b24b","lease":300000000}]}');
INSERT INTO public.jobnet_jobs VALUES ('1a7198039c025dee8731', 'second', 'queued', '{"at":1817199060000000,"detail":"Waits for a job slot on its host.","attempts":[]}');
INSERT INTO public.jobnet_node_settings VALUES ('a', '{"jobnets":30,"jobs":"00:00-12:00=8,12:00-24:00=9","timezone":"Asia/Tokyo","groups":["blue"]}', false);
INSERT INTO public.jobnet_nodes VALUES ('a', 'up', 'folder.1.random', '{"jobnets":40,"jobs":"20"}', 1816927200000000, 2, 1, 1);
INSERT INTO public.jobnet_outputs VALUES ('1a7094ce300115058427', 'd60855cb2fca6f7eb4453ff77ca85f63', '14 rows ✓', 11);
INSERT INTO public.jobnet_outputs VALUES ('1a7094ce300115058426', '65b5093792193d3cbdcaab96f7c22b93', '14 rows ✓', 11);
INSERT INTO public.jobnet_outputs VALUES ('1a709560ac07de033604', '816c799cef87005bdfe64559284d0d81', '14 rows ✓', 11);
INSERT INTO public.jobnet_outputs VALUES ('1a70983d180247f10a6e', 'bda9395f4df096b8767135b29ce6c00a', '14 rows ✓', 11);
INSERT INTO public.jobnet_outputs VALUES ('1a70a967a0034175b2df', '2059c1210fe24d1506d7946cde868737', '14 rows ✓', 11);
INSERT INTO public.jobnet_outputs VALUES ('1a70acd68807ae7ed120', '5638b56bc24445787e7fd9500dd0deea', '14 rows ✓', 11);
INSERT INTO public.jobnet_outputs VALUES ('1a70b04570075f684d9c', '4e618749dd936ae89bc206e475f5746c', '14 rows ✓', 11);
INSERT INTO public.jobnet_outputs VALUES ('1a70b04570075f684d9d', '074eaeaeaa90424fd1bf845bd4025a43', '14 rows ✓', 11);
INSERT INTO public.jobnet_outputs VALUES ('1a70cf2b9804acaa605a', '080eeb0c9c7783834d9c735a8dbdeb0c', '14 rows ✓', 11);
INSERT INTO public.jobnet_outputs VALUES ('1a70cf2b9804acaa605b', 'cc8d178012642e043bfbe67ee039b7b3', '14 rows ✓', 11);
INSERT INTO public.jobnet_outputs VALUES ('1a70d2ad94a5b0a279b6', 'e6be79cb1b730b4081d1149b9c5a3640', '14 rows ✓', 11);
INSERT INTO public.jobnet_outputs VALUES ('1a70d2ad94a5b0a279b6', '17cf4261fab98eebe76ccaeea23c52e1', '14 rows ✓', 11);
INSERT INTO public.jobnet_outputs VALUES ('1a70d2ad94a5b0a279b6', 'af36cc864ae603d48e991ed30d56e66e', '14 rows ✓', 11);
INSERT INTO public.jobnet_outputs VALUES ('1a70f4ef900563e6b265', '9f43ab65354b1c2f6e17610b4dc9ada0', '14 rows ✓', 11);
INSERT INTO public.jobnet_outputs VALUES ('1a70f4ef9000b3b650b9', 'e7ce97916ee1184e71df04f0a2df43e8', '14 rows ✓', 11);
INSERT INTO public.jobnet_outputs VALUES ('1a70f4ef900563e6b265', '64e4005ff433063ded535950aa07fd45', '14 rows ✓', 11);
INSERT INTO public.jobnet_outputs VALUES ('1a70f4ef900563e6b265', '10fc0801408df14dafd709ae15ed414f', '14 rows ✓', 11);
INSERT INTO public.jobnet_outputs VALUES ('1a70ff3c48017731ed63', '7a949ae8bd82212b061d50f8b08feba1', '14 rows ✓', 11);
INSERT INTO public.jobnet_outputs VALUES ('1a7102ab3007dcdb1fed', 'd22a79606d88a6402159d685b44a07a4', '14 rows ✓', 11);
INSERT INTO public.jobnet_outputs VALUES ('1a7188908807c8f3e776', 'e2b62fc968dce17438c14e8d7bee1421', '14 rows ✓', 11);
INSERT INTO public.jobnet_outputs VALUES ('1a7188908802eff088ce', '7fa48ea311d8ac2e0e5b893a11c53484', '14 rows ✓', 11);
INSERT INTO public.jobnet_outputs VALUES ('1a7188908807c8f3e778', 'c69753f079aff81cacb03ca6b4095d43', '14 rows ✓', 11);
INSERT INTO public.jobnet_outputs VALUES ('1a7188908807c8f3e777', '6e9987a4e3353e3a7876a283705f441f', '14 rows ✓', 11);
INSERT INTO public.jobnet_outputs VALUES ('1a7188908807c8f3e779', 'c9bd1acefe9c1b601a94a2c2ff17af57', '14 rows ✓', 11);
INSERT INTO public.jobnet_outputs VALUES ('1a7188908807c8f3e779', '80f08f083b90249011404cc1ab40b38e', '14 rows ✓', 11);
INSERT INTO public.jobnet_outputs VALUES ('1a7198039c025dee8729', '308c41c202205199bdcd692406c7fed4', '14 rows ✓', 11);
INSERT INTO public.jobnet_outputs VALUES ('1a7198039c025dee8730', '65ae7b2a48fbd4a9c4fdc82373b8241b', '14 rows ✓', 11);
INSERT INTO public.jobnet_outputs VALUES ('1a7198039c025dee872d', 'c02d25d92e02908626380324b76662b6', '14 rows ✓', 11);
INSERT INTO public.jobnet_outputs VALUES ('1a7198039c025dee8731', 'e0f6adffc67d83a74809ffb8e1f9ee34', '14 rows ✓', 11);
INSERT INTO public.jobnet_runs VALUES ('1a7094ce300115058427', 'default', 'failing', 4299855249555157486, 1816927200000000, '2027-07-30', NULL, NULL, NULL, NULL, 'finished', NULL, NULL, NULL, NULL, 1816927200000000, 1816927260000000, 'a', false, false, false, false, NULL, 1, NULL, 'operator');
INSERT INTO public.jobnet_runs VALUES ('1a7094ce300115058426', 'default', 'gone', 4299855249555157485, 1816927200000000, '2027-07-30', NULL, NULL, NULL, NULL, 'finished', NULL, NULL, NULL, NULL, 1816927200000000, 1816927260000000, 'a', false, false, false, false, NULL, 1, NULL, 'operator');
INSERT INTO public.jobnet_runs VALUES ('1a709560ac07de033604', 'default', 'counted', 570131486766035182, 1816927800000000, '2027-07-30', NULL, 'thrice', 570131486766035183, 'trigger:570131486766035183:1816927800000000', 'finished', NULL, NULL, NULL, NULL, 1816927800000000, 1816927860000000, 'a', false, false, false, false, NULL, 1, NULL, NULL);
INSERT INTO public.jobnet_runs VALUES ('1a70983d180247f10a6e', 'default', 'fresh', 570131486766035184, 1816930800000000, '2027-07-30', NULL, 'stale', 570131486766035185, 'trigger:570131486766035185:1816930800000000', 'finished', NULL, NULL, NULL, NULL, 1816930800000000, 1816930860000000, 'a', false, false, false, false, NULL, 1, NULL, NULL);
INSERT INTO public.jobnet_runs VALUES ('1a70a967a0034175b2df', 'default', 'half-paused', 570131486766035193, 1816948800000000, '2027-07-30', NULL, 'early', 570131486766035194, 'trigger:570131486766035194:1816948800000000', 'finished', NULL, NULL, NULL, NULL, 1816948800000000, 1816948860000000, 'a', false, false, false, false, NULL, 1, NULL, NULL);
INSERT INTO public.jobnet_runs VALUES ('1a70acd68807ae7ed120', 'default', 'paused', 570131486766035191, 1816952400000000, '2027-07-30', NULL, 'daily', 570131486766035192, 'trigger:570131486766035192:1816952400000000', 'finished', NULL, NULL, NULL, NULL, 1816952400000000, 1816952460000000, 'a', false, false, false, false, NULL, 1, NULL, NULL);
INSERT INTO public.jobnet_runs VALUES ('1a70b04570075f684d9c', 'birch', 'nightly', 570131486766035165, 1816956000000000, '2027-07-30', NULL, 'night', 570131486766035166, 'trigger:570131486766035166:1816956000000000', 'finished', NULL, NULL, NULL, NULL, 1816956000000000, 1816956060000000, 'a', false, false, false, false, NULL, 1, NULL, NULL);
INSERT INTO public.jobnet_runs VALUES ('1a70b04570075f684d9d', 'default', 'half-paused', 570131486766035193, 1816956000000000, '2027-07-30', NULL, 'late', 570131486766035195, 'trigger:570131486766035195:1816956000000000', 'finished', NULL, NULL, NULL, NULL, 1816956000000000, 1816956060000000, 'a', false, false, false, false, NULL, 1, NULL, NULL);
INSERT INTO public.jobnet_runs VALUES ('1a70cf2b9804acaa605a', 'default', 'late-night', 570131486766035186, 1816988400000000, '2027-07-30', NULL, 'close', 570131486766035187, 'trigger:570131486766035187:1816988400000000', 'finished', NULL, NULL, NULL, NULL, 1816988400000000, 1816988460000000, 'a', false, false, false, false, NULL, 1, NULL, NULL);
INSERT INTO public.jobnet_runs VALUES ('1a70cf2b9804acaa605b', 'default', 'planned', 570131486766035188, 1816988400000000, '2027-07-30', NULL, 'usual', 570131486766035189, 'trigger:570131486766035189:1816988400000000', 'finished', NULL, NULL, NULL, NULL, 1816988400000000, 1816988460000000, 'a', false, false, false, false, NULL, 1, NULL, NULL);
INSERT INTO public.jobnet_runs VALUES ('1a70d2ad94a5b0a279b6', 'default', 'nightly', 570131486766035167, 1816992000000000, '2027-07-31', NULL, 'night', 570131486766035168, 'trigger:570131486766035168:1816992000000000', 'warning', NULL, NULL, NULL, NULL, 1816992078154000, 1816992678154000, 'a', false, false, false, false, NULL, 1, NULL, NULL);
INSERT INTO public.jobnet_runs VALUES ('1a70f4ef9000b3b650b9', 'default', 'files', 570131486766035180, 1817028000000000, '2027-07-31', '{"file":"/in/old.csv"}', 'arrival', 570131486766035181, 'trigger:570131486766035181:set-1', 'finished', NULL, NULL, NULL, NULL, 1817028000000000, 1817028060000000, 'a', false, false, false, false, NULL, 1, NULL, NULL);
INSERT INTO public.jobnet_runs VALUES ('1a70f4ef900563e6b265', 'default', 'failing', 570131486766035169, 1817028000000000, '2027-07-31', NULL, NULL, NULL, 'key:invoice-1', 'error', NULL, NULL, NULL, NULL, 1817028000000000, 1817031660000000, 'a', false, true, false, false, NULL, 1, NULL, 'operator');
INSERT INTO public.jobnet_runs VALUES ('1a70ff3c48017731ed63', 'default', 'fresh', 570131486766035184, 1817038800000000, '2027-07-31', NULL, 'stale', 570131486766035185, 'trigger:570131486766035185:1817038800000000', 'finished', NULL, NULL, NULL, NULL, 1817038800000000, 1817038860000000, 'a', false, false, false, false, NULL, 1, NULL, NULL);
INSERT INTO public.jobnet_runs VALUES ('1a7102ab3007dcdb1fed', 'default', 'half-paused', 570131486766035193, 1817042400000000, '2027-07-31', NULL, 'late', 570131486766035195, 'trigger:570131486766035195:1817042400000000', 'finished', NULL, NULL, NULL, NULL, 1817042400000000, 1817042460000000, 'a', false, false, false, false, NULL, 1, NULL, NULL);
INSERT INTO public.jobnet_runs VALUES ('1a7188908807c8f3e775', 'default', 'nightly', 570131486766035167, 1817078400000000, '2027-08-01', NULL, 'night', 570131486766035168, 'trigger:570131486766035168:1817078400000000', 'missed', 'scheduler_down', 'It had to start by 2027-08-02 02:01:18 CEST, and no scheduler looked until 2027-08-02 07:00:00 CEST.', NULL, NULL, NULL, 1817182800000000, NULL, false, false, false, false, NULL, 1, NULL, NULL);
INSERT INTO public.jobnet_runs VALUES ('1a7188908807c8f3e776', 'default', 'counted', 570131486766035182, 1817100600000000, '2027-08-01', NULL, 'thrice', 570131486766035183, 'trigger:570131486766035183:1817100600000000', 'finished', NULL, NULL, NULL, NULL, 1817182800000000, 1817182860000000, 'a', false, false, false, false, NULL, 1, 'scheduler_down', NULL);
INSERT INTO public.jobnet_runs VALUES ('1a7188908802eff088ce', 'default', 'half-paused', 570131486766035193, 1817128800000000, '2027-08-01', NULL, 'late', NULL, NULL, 'finished', NULL, NULL, NULL, NULL, 1817182800000000, 1817182860000000, 'a', false, false, false, false, NULL, 1, NULL, 'operator');
INSERT INTO public.jobnet_runs VALUES ('1a7188908807c8f3e778', 'default', 'fresh', 570131486766035184, 1817146800000000, '2027-08-01', NULL, 'stale', 570131486766035185, 'trigger:570131486766035185:1817146800000000', 'finished', NULL, NULL, NULL, NULL, 1817182800000000, 1817182860000000, 'a', false, false, false, false, NULL, 1, 'scheduler_down', NULL);
INSERT INTO public.jobnet_runs VALUES ('1a7188908807c8f3e777', 'default', 'half-paused', 570131486766035193, 1817128800000000, '2027-08-01', NULL, 'late', 570131486766035195, 'trigger:570131486766035195:1817128800000000', 'finished', NULL, NULL, NULL, NULL, 1817182860000000, 1817182920000000, 'a', false, false, false, false, NULL, 1, 'overlap', NULL);
INSERT INTO public.jobnet_runs VALUES ('1a7198039c025dee872a', 'default', 'held', 570131486766035170, 1817199000000000, '2027-08-02', '{"n":"2"}', NULL, NULL, 'batch:1:batch', 'waiting', NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, false, false, NULL, 1, NULL, 'operator');
INSERT INTO public.jobnet_runs VALUES ('1a7198039c025dee872b', 'default', 'held', 570131486766035170, 1817199000000000, '2027-08-02', '{"n":"3"}', NULL, NULL, 'batch:2:batch', 'waiting', NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, false, false, NULL, 1, NULL, 'operator');
INSERT INTO public.jobnet_runs VALUES ('1a7198039c025dee872c', 'default', 'listening', 570131486766035171, 1817199000000000, '2027-08-02', NULL, NULL, NULL, NULL, 'running', NULL, NULL, NULL, NULL, 1817199000000000, NULL, 'a', false, false, false, false, NULL, 1, NULL, 'operator');
INSERT INTO public.jobnet_runs VALUES ('1a7198039c025dee872e', 'default', 'running', 570131486766035173, 1817199000000000, '2027-08-02', NULL, NULL, NULL, NULL, 'running', NULL, NULL, NULL, NULL, 1817199000000000, NULL, 'a', true, false, false, false, NULL, 1, NULL, 'operator');
INSERT INTO public.jobnet_runs VALUES ('1a7198039c025dee872f', 'default', 'running', 570131486766035173, 1817199000000000, '2027-08-02', NULL, NULL, NULL, NULL, 'running', NULL, NULL, NULL, NULL, 1817199000000000, NULL, 'a', true, false, false, false, NULL, 1, NULL, 'operator');
INSERT INTO public.jobnet_runs VALUES ('1a7198039c025dee8732', 'default', 'backfilled', 570131486766035176, 1816660800000000, '2027-07-27', NULL, 'daily', NULL, NULL, 'held', NULL, NULL, NULL, NULL, 1817199000000000, NULL, 'a', false, false, false, false, NULL, 1, NULL, 'operator');
INSERT INTO public.jobnet_runs VALUES ('1a7198039c025dee8733', 'default', 'backfilled', 570131486766035176, 1816747200000000, '2027-07-28', NULL, 'daily', NULL, NULL, 'waiting', NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, false, false, NULL, 1, NULL, 'operator');
INSERT INTO public.jobnet_runs VALUES ('1a7198039c025dee8729', 'default', 'held', 570131486766035170, 1817199000000000, '2027-08-02', '{"n":"1"}', NULL, NULL, 'batch:0:batch', 'held', NULL, NULL, NULL, NULL, 1817199000000000, NULL, 'a', false, false, false, false, NULL, 1, NULL, 'operator');
INSERT INTO public.jobnet_runs VALUES ('1a7198039c025dee8730', 'default', 'nested', 570131486766035174, 1817199000000000, '2027-08-02', NULL, NULL, NULL, NULL, 'running', NULL, NULL, NULL, NULL, 1817199000000000, NULL, 'a', false, false, false, false, NULL, 1, NULL, 'operator');
INSERT INTO public.jobnet_runs VALUES ('1a7198039c025dee872d', 'default', 'retrying', 570131486766035172, 1817199000000000, '2027-08-02', NULL, NULL, NULL, NULL, 'running', NULL, NULL, NULL, NULL, 1817199000000000, NULL, 'a', false, false, false, false, NULL, 1, NULL, 'operator');
INSERT INTO public.jobnet_runs VALUES ('1a7198039c025dee8731', 'default', 'suspended', 570131486766035175, 1817199000000000, '2027-08-02', NULL, NULL, NULL, NULL, 'held', NULL, NULL, NULL, NULL, 1817199000000000, NULL, 'a', false, false, true, false, NULL, 1, NULL, 'operator');
INSERT INTO public.jobnet_runs VALUES ('1a7199bb10034bc300c2', 'default', 'failing', 570131486766035169, 1817200800000000, '2027-07-01', NULL, NULL, NULL, 'key:invoice-2', 'new', NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, false, false, NULL, 1, NULL, 'operator');
INSERT INTO public.jobnet_runs VALUES ('1a7188908807c8f3e779', 'default', 'nightly', 570131486766035167, 1817164800000000, '2027-08-02', NULL, 'night', 570131486766035168, 'trigger:570131486766035168:1817164800000000', 'warning', NULL, NULL, NULL, NULL, 1817182800000000, 1817183400000000, 'a', false, false, false, false, 'end', 1, NULL, NULL);
INSERT INTO public.jobnet_schema VALUES ('0001');
INSERT INTO public.jobnet_spent VALUES ('default', 'nightly', 'once');
INSERT INTO public.jobnet_subscriptions VALUES (570131486766035179, 'signal:left', 'default');
INSERT INTO public.jobnet_subscriptions VALUES (570131486766035179, 'signal:right', 'default');
INSERT INTO public.jobnet_subscriptions VALUES (570131486766035181, 'file::/in/*.csv', 'default');
INSERT INTO public.jobnet_subscriptions VALUES (570131486766035185, 'ended:fresh', 'default');
INSERT INTO public.jobnet_tenants VALUES ('default', 1, NULL, '{"ledger":1}', false);
INSERT INTO public.jobnet_tenants VALUES ('birch', 2.5, 7, '{}', true);
INSERT INTO public.jobnet_tokens VALUES ('admin-6', '9387cdaa50dcfb474ddb0d716a44fe721da328a0288819e3ab7c13cd38891032', 'admin', 'default', 'admin', 1817200800000000, NULL);
INSERT INTO public.jobnet_tokens VALUES ('viewer-6', '289f69203b3eb034bf60c38426c8cb25bd8fa7674c49b5c5258542935f381d29', 'viewer', 'default', 'viewer', 1817200800000000, 1817200800000000);
INSERT INTO public.jobnet_triggers VALUES (570131486766035177, 'default', 'backfilled', 'daily', 'ab038cb0c9cdfe9e', NULL, 1816927800000000, NULL, NULL, NULL, NULL, 0, 0, NULL, NULL);
INSERT INTO public.jobnet_triggers VALUES (570131486766035190, 'default', 'planned', 'summer/noon', '6af2922f9099efdf', NULL, 1816927800000000, 1817373600000000, 1817373600000000, '2027-08-04', NULL, 0, 0, NULL, NULL);
INSERT INTO public.jobnet_triggers VALUES (570131486766035197, 'default', 'kinds', 'quartz', '2ed51f797b4a728c', NULL, 1816927800000000, 1832893200000000, 1832893200000000, '2028-01-31', NULL, 0, 0, NULL, NULL);
INSERT INTO public.jobnet_triggers VALUES (570131486766035198, 'default', 'kinds', 'month-end', '9d26b301b2ee82fc', NULL, 1816927800000000, NULL, NULL, NULL, NULL, 0, 0, NULL, NULL);
INSERT INTO public.jobnet_triggers VALUES (570131486766035199, 'default', 'kinds', 'fields', '2a20f4fe901e81a1', NULL, 1816927800000000, 1829948400000000, 1829948400000000, '2027-12-28', NULL, 0, 0, NULL, NULL);
INSERT INTO public.jobnet_triggers VALUES (570131486766035200, 'default', 'kinds', 'once', 'e9b04511098a83de', NULL, 1816927800000000, 1830326400000000, 1830326400000000, '2028-01-01', NULL, 0, 0, NULL, NULL);
INSERT INTO public.jobnet_triggers VALUES (570131486766035187, 'default', 'late-night', 'close', '95fb9de690422f3d', NULL, 1816927800000000, 1817247600000000, 1817247600000000, '2027-08-02', 1816988400000000, 0, 0, NULL, NULL);
INSERT INTO public.jobnet_triggers VALUES (570131486766035189, 'default', 'planned', 'usual', '47274652abad92de', NULL, 1816927800000000, 1817247600000000, 1817247600000000, '2027-08-02', 1816988400000000, 0, 0, NULL, NULL);
INSERT INTO public.jobnet_triggers VALUES (570131486766035192, 'default', 'paused', 'daily', '92339df81e204a8e', NULL, 1816927800000000, NULL, NULL, NULL, 1816952400000000, 0, 2, NULL, '{"gaps":[[1817028000000000,null]]}');
INSERT INTO public.jobnet_triggers VALUES (570131486766035194, 'default', 'half-paused', 'early', '44f255cc8c837bf0', NULL, 1816927800000000, NULL, NULL, NULL, 1816948800000000, 0, 1, NULL, '{"gaps":[[1817028000000000,null]]}');
INSERT INTO public.jobnet_triggers VALUES (570131486766035166, 'birch', 'nightly', 'night', '20d61f8b75fbbcb0', NULL, 1816927800000000, NULL, NULL, NULL, 1816956000000000, 0, 4, NULL, '{"gaps":[[1817028000000000,null]]}');
INSERT INTO public.jobnet_triggers VALUES (570131486766035181, 'default', 'files', 'arrival', '92a6a1376147771b', NULL, 1816927800000000, NULL, NULL, NULL, NULL, 1, 0, NULL, '{"files":{"file::/in/*.csv":["10:1 /in/old.csv"]}}');
INSERT INTO public.jobnet_triggers VALUES (570131486766035168, 'default', 'nightly', 'night', '7123803ad5e1bb02', NULL, 1816927800000000, 1817251200000000, 1817251278154000, '2027-08-03', 1817164800000000, 0, 0, NULL, NULL);
INSERT INTO public.jobnet_triggers VALUES (570131486766035183, 'default', 'counted', 'thrice', '1a4547e87ac3e031', NULL, 1816927800000000, 1817273400000000, 1817273400000000, '2027-08-03', 1817100600000000, 2, 0, NULL, NULL);
INSERT INTO public.jobnet_triggers VALUES (570131486766035195, 'default', 'half-paused', 'late', 'afed9da04a3c5fd2', NULL, 1816927800000000, 1817215200000000, 1817215200000000, '2027-08-02', 1817128800000000, 0, 0, NULL, NULL);
INSERT INTO public.jobnet_triggers VALUES (570131486766035185, 'default', 'fresh', 'stale', '17cf4b96a313ec16', NULL, 1816927800000000, 1817254800000000, 1817254800000000, '2027-08-03', 1817146800000000, 0, 0, NULL, NULL);
INSERT INTO public.jobnet_triggers VALUES (570131486766035179, 'default', 'paired', 'both', '5814117c539ed5d9', NULL, 1816927800000000, NULL, NULL, NULL, NULL, 0, 0, NULL, '{"pending":{"signal:right":[],"signal:left":[[1817199000000000,null,{"side":"first"}],[1817199000000000,"2027-08-01",{"side":"second"}]]}}');
INSERT INTO public.jobnet_usage VALUES (1816927200000000, 'a', 2, 20);
INSERT INTO public.jobnet_usage VALUES (1816927800000000, 'a', 1, 9);
INSERT INTO public.jobnet_usage VALUES (1816930800000000, 'a', 1, 9);
INSERT INTO public.jobnet_usage VALUES (1816934400000000, 'a', 0, 9);
INSERT INTO public.jobnet_usage VALUES (1816948800000000, 'a', 1, 9);
INSERT INTO public.jobnet_usage VALUES (1816952400000000, 'a', 1, 9);
INSERT INTO public.jobnet_usage VALUES (1816956000000000, 'a', 2, 9);
INSERT INTO public.jobnet_usage VALUES (1816988400000000, 'a', 2, 8);
INSERT INTO public.jobnet_usage VALUES (1816992000000000, 'a', 2, 8);
INSERT INTO public.jobnet_usage VALUES (1816992300000000, 'a', 1, 8);
INSERT INTO public.jobnet_usage VALUES (1816992600000000, 'a', 1, 8);
INSERT INTO public.jobnet_usage VALUES (1816999200000000, 'a', 0, 8);
INSERT INTO public.jobnet_usage VALUES (1817028000000000, 'a', 2, 9);
INSERT INTO public.jobnet_usage VALUES (1817031600000000, 'a', 1, 9);
INSERT INTO public.jobnet_usage VALUES (1817038800000000, 'a', 1, 9);
INSERT INTO public.jobnet_usage VALUES (1817042400000000, 'a', 1, 9);
INSERT INTO public.jobnet_usage VALUES (1817074800000000, 'a', 0, 8);
INSERT INTO public.jobnet_usage VALUES (1817182800000000, 'a', 4, 9);
INSERT INTO public.jobnet_usage VALUES (1817183100000000, 'a', 1, 9);
INSERT INTO public.jobnet_usage VALUES (1817183400000000, 'a', 0, 9);
INSERT INTO public.jobnet_usage VALUES (1817186400000000, 'a', 0, 9);
INSERT INTO public.jobnet_usage VALUES (1817199000000000, 'a', 5, 9);
INSERT INTO public.jobnet_usage VALUES (1817200800000000, 'a', 1, 9);
INSERT INTO public.jobnet_versions VALUES (4299855249555157485, 'default', 'gone', 1, '{"timezone":"Europe/Paris","jobs":{"main":{"run":"1m"}}}', 1816927200000000, 'operator');
INSERT INTO public.jobnet_versions VALUES (4299855249555157486, 'default', 'failing', 1, '{"timezone":"Europe/Paris","jobs":{"old":{"run":"1m"}}}', 1816927200000000, 'operator');
INSERT INTO public.jobnet_versions VALUES (570131486766035165, 'birch', 'nightly', 1, '{"timezone":"Asia/Tokyo","triggers":{"night":{"cron":"0 23 * * *"}},"jobs":{"main":{"run":"1m"}}}', 1816927800000000, 'operator');
INSERT INTO public.jobnet_versions VALUES (570131486766035167, 'default', 'nightly', 1, '{"description":"Cl\u00f4ture \u2713","timezone":"Europe/Paris","params":{"region":"east"},"late":{"start":"10m","end":"2h"},"notify":{"to":["ops","unbound"],"when":["error","warning"]},"triggers":{"night":{"cron":"0 2 * * *","jitter":"2m"}},"jobs":{"extract":{"run":"5m","env":{"PASSWORD":{"secret":"ledger"}},"timeout":"1h"},"load":{"run":"5m warning","after":["extract"]},"once":{"run":"1m","reschedule":false}}}', 1816927800000000, 'operator');
INSERT INTO public.jobnet_versions VALUES (570131486766035169, 'default', 'failing', 2, '{"timezone":"Europe/Paris","notify":{"to":["ops"]},"jobs":{"first":{"run":"1m"},"second":{"run":"1m error","after":["first"]},"third":{"run":"1m","after":["second"]}}}', 1816927800000000, 'operator');
INSERT INTO public.jobnet_versions VALUES (570131486766035170, 'default', 'held', 1, '{"timezone":"Europe/Paris","params":{"n":""},"jobs":{"prepare":{"run":"1m"},"approve":{"run":"1m","after":["prepare"],"hold":true}}}', 1816927800000000, 'operator');
INSERT INTO public.jobnet_versions VALUES (570131486766035171, 'default', 'listening', 1, '{"timezone":"Europe/Paris","jobs":{"go":{"wait_for":{"signal":"go"},"timeout":"1d"},"then":{"run":"1m","after":["go"]}}}', 1816927800000000, 'operator');
INSERT INTO public.jobnet_versions VALUES (570131486766035172, 'default', 'retrying', 1, '{"timezone":"Europe/Paris","jobs":{"main":{"run":"1m error","retries":2,"retry_delay":"1h"}}}', 1816927800000000, 'operator');
INSERT INTO public.jobnet_versions VALUES (570131486766035173, 'default', 'running', 1, '{"timezone":"Europe/Paris","overlap":"allow","jobs":{"main":{"run":"3h","uses":["ledger"]}}}', 1816927800000000, 'operator');
INSERT INTO public.jobnet_versions VALUES (570131486766035174, 'default', 'nested', 1, '{"timezone":"Europe/Paris","jobs":{"inner":{"include":"held","params":{"n":"inner"}},"later":{"run":"1m","offset":"2h"}},"included":{"held":{"timezone":"Europe/Paris","params":{"n":""},"jobs":{"prepare":{"run":"1m"},"approve":{"run":"1m","after":["prepare"],"hold":true}}}}}', 1816927800000000, 'operator');
INSERT INTO public.jobnet_versions VALUES (570131486766035175, 'default', 'suspended', 1, '{"timezone":"Europe/Paris","serial":true,"jobs":{"first":{"run":"1m"},"second":{"run":"1m"}}}', 1816927800000000, 'operator');
INSERT INTO public.jobnet_versions VALUES (570131486766035176, 'default', 'backfilled', 1, '{"timezone":"Europe/Paris","triggers":{"daily":{"cron":"0 6 * * *","ends":"2027-07-30"}},"jobs":{"main":{"run":"1m","hold":true}}}', 1816927800000000, 'operator');
INSERT INTO public.jobnet_versions VALUES (570131486766035178, 'default', 'paired', 1, '{"timezone":"Europe/Paris","triggers":{"both":{"events":{"all":[{"signal":"left"},{"signal":"right"}]}}},"jobs":{"main":{"run":"1m"}}}', 1816927800000000, 'operator');
INSERT INTO public.jobnet_versions VALUES (570131486766035180, 'default', 'files', 1, '{"timezone":"Europe/Paris","triggers":{"arrival":{"events":{"any":[{"file":"/in/*.csv"}]}}},"jobs":{"main":{"run":"1m"}}}', 1816927800000000, 'operator');
INSERT INTO public.jobnet_versions VALUES (570131486766035182, 'default', 'counted', 1, '{"timezone":"Europe/Paris","triggers":{"thrice":{"every":"2d","count":3}},"jobs":{"main":{"run":"1m"}}}', 1816927800000000, 'operator');
INSERT INTO public.jobnet_versions VALUES (570131486766035184, 'default', 'fresh', 1, '{"timezone":"Europe/Paris","triggers":{"stale":{"since_success":"30 hours","exclude":[]}},"jobs":{"main":{"run":"1m"}}}', 1816927800000000, 'operator');
INSERT INTO public.jobnet_versions VALUES (570131486766035186, 'default', 'late-night', 1, '{"timezone":"Europe/Paris","triggers":{"close":{"business_day":["25:00"],"calendar":{"holidays":"FR","closed":["2027-08-04"]},"begins":"2027-07-29","ends":"2027-08-31"}},"jobs":{"main":{"run":"1m"}}}', 1816927800000000, 'operator');
INSERT INTO public.jobnet_versions VALUES (570131486766035188, 'default', 'planned', 1, '{"timezone":"Europe/Paris","triggers":{"usual":{"business_day":["25:00"]}},"jobs":{"main":{"run":"1m"}},"plans":{"summer":{"begins":"2027-08-04","ends":"2027-08-05","triggers":{"noon":{"cron":"0 12 * * *"}}}}}', 1816927800000000, 'operator');
INSERT INTO public.jobnet_versions VALUES (570131486766035191, 'default', 'paused', 1, '{"timezone":"Europe/Paris","triggers":{"daily":{"cron":"0 15 * * *"}},"jobs":{"main":{"run":"1m"}}}', 1816927800000000, 'operator');
INSERT INTO public.jobnet_versions VALUES (570131486766035193, 'default', 'half-paused', 1, '{"timezone":"Europe/Paris","triggers":{"early":{"cron":"0 14 * * *"},"late":{"cron":"0 16 * * *"}},"jobs":{"main":{"run":"1m"}}}', 1816927800000000, 'operator');
INSERT INTO public.jobnet_versions VALUES (570131486766035196, 'default', 'kinds', 1, '{"timezone":"Europe/Paris","params":{"a":""},"triggers":{"quartz":{"quartz":"0 0 2 L * ? 2028"},"month-end":{"nth_business_day":[-1],"time":["22:00"],"calendar":{"holidays":"FR","closed":["2027-08-04"]},"enabled":false},"fields":{"datetime":{"months":[12],"days":[25],"hours":[0]},"calendar":{"holidays":"FR","closed":["2027-08-04"]},"if_closed":"next","shift":1},"once":{"at":["2028-01-01 09:00"],"params":{"a":"b"}}},"jobs":{"call":{"call":"books.jobs:load","cwd":"/srv"},"task":{"task":"shop.tasks.price","args":[1,"2"],"kwargs":{"batch":500},"idempotent":true},"http":{"http":{"url":"https://example.com/ping","method":"POST","json":{"a":1}},"queueless":true},"list":{"run":["echo","a b"],"stdin":"text","warn_codes":[3],"after":["call"],"when":{"error":"wait"}}}}', 1816927800000000, 'operator');
SELECT pg_catalog.setval('public.jobnet_alerts_id_seq', 6, true);
SELECT pg_catalog.setval('public.jobnet_commands_id_seq', 41, true);
ALTER TABLE ONLY public.jobnet_alerts
    ADD CONSTRAINT jobnet_alerts_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.jobnet_blockers
    ADD CONSTRAINT jobnet_blockers_pkey PRIMARY KEY (tenant, jobnet);
ALTER TABLE ONLY public.jobnet_channels
    ADD CONSTRAINT jobnet_channels_pkey PRIMARY KEY (tenant, name);
ALTER TABLE ONLY public.jobnet_cluster
    ADD CONSTRAINT jobnet_cluster_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.jobnet_commands
    ADD CONSTRAINT jobnet_commands_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.jobnet_jobnets
    ADD CONSTRAINT jobnet_jobnets_pkey PRIMARY KEY (tenant, name);
ALTER TABLE ONLY public.jobnet_jobs
    ADD CONSTRAINT jobnet_jobs_pkey PRIMARY KEY (run_id, name);
ALTER TABLE ONLY public.jobnet_node_settings
    ADD CONSTRAINT jobnet_node_settings_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.jobnet_nodes
    ADD CONSTRAINT jobnet_nodes_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.jobnet_outputs
    ADD CONSTRAINT jobnet_outputs_pkey PRIMARY KEY (run_id, attempt);
ALTER TABLE ONLY public.jobnet_runs
    ADD CONSTRAINT jobnet_runs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.jobnet_schema
    ADD CONSTRAINT jobnet_schema_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY public.jobnet_spent
    ADD CONSTRAINT jobnet_spent_pkey PRIMARY KEY (tenant, jobnet, job);
ALTER TABLE ONLY public.jobnet_subscriptions
    ADD CONSTRAINT jobnet_subscriptions_pkey PRIMARY KEY (trigger_id, topic);
ALTER TABLE ONLY public.jobnet_tenants
    ADD CONSTRAINT jobnet_tenants_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.jobnet_tokens
    ADD CONSTRAINT jobnet_tokens_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.jobnet_triggers
    ADD CONSTRAINT jobnet_triggers_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.jobnet_usage
    ADD CONSTRAINT jobnet_usage_pkey PRIMARY KEY (at, node);
ALTER TABLE ONLY public.jobnet_versions
    ADD CONSTRAINT jobnet_versions_pkey PRIMARY KEY (id);
CREATE INDEX jobnet_alerts_channel ON public.jobnet_alerts USING btree (tenant, channel, id);
CREATE INDEX jobnet_commands_by_tenant ON public.jobnet_commands USING btree (tenant, id);
CREATE INDEX jobnet_commands_inbox ON public.jobnet_commands USING btree (id) WHERE (done_at IS NULL);
CREATE UNIQUE INDEX jobnet_commands_once ON public.jobnet_commands USING btree (tenant, action, subject, key) WHERE (key IS NOT NULL);
CREATE INDEX jobnet_commands_subject ON public.jobnet_commands USING btree (tenant, subject, id);
CREATE INDEX jobnet_jobnets_including ON public.jobnet_jobnets USING btree (tenant) WHERE includes;
CREATE INDEX jobnet_runs_by_jobnet ON public.jobnet_runs USING btree (tenant, jobnet, scheduled_at, id);
CREATE INDEX jobnet_runs_by_state ON public.jobnet_runs USING btree (state, tenant, scheduled_at, id);
CREATE INDEX jobnet_runs_by_tenant ON public.jobnet_runs USING btree (tenant, scheduled_at, id);
CREATE INDEX jobnet_runs_late ON public.jobnet_runs USING btree (tenant, scheduled_at, id) WHERE (late IS NOT NULL);
CREATE INDEX jobnet_runs_new ON public.jobnet_runs USING btree (id) WHERE (state = 'new'::text);
CREATE UNIQUE INDEX jobnet_runs_once ON public.jobnet_runs USING btree (tenant, jobnet, key) WHERE (key IS NOT NULL);
CREATE INDEX jobnet_runs_succeeded ON public.jobnet_runs USING btree (tenant, jobnet, business_date) WHERE (state = ANY (ARRAY['finished'::text, 'warning'::text]));
CREATE INDEX jobnet_subscriptions_topic ON public.jobnet_subscriptions USING btree (tenant, topic);
CREATE UNIQUE INDEX jobnet_tokens_digest ON public.jobnet_tokens USING btree (digest);
CREATE INDEX jobnet_triggers_broken ON public.jobnet_triggers USING btree (tenant) WHERE (error IS NOT NULL);
CREATE INDEX jobnet_triggers_due ON public.jobnet_triggers USING btree (due_at, tenant, jobnet, key) WHERE (due_at IS NOT NULL);
CREATE INDEX jobnet_triggers_jobnet ON public.jobnet_triggers USING btree (tenant, jobnet);
CREATE UNIQUE INDEX jobnet_versions_number ON public.jobnet_versions USING btree (tenant, jobnet, number);
