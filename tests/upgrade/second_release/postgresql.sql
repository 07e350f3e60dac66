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
    at bigint NOT NULL,
    recipient text DEFAULT ''::text NOT NULL COLLATE pg_catalog."C",
    attempt text COLLATE pg_catalog."C",
    lines integer
);
CREATE SEQUENCE public.jobnet_alerts_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.jobnet_alerts_id_seq OWNED BY public.jobnet_alerts.id;
CREATE TABLE public.jobnet_attempts (
    run_id text NOT NULL COLLATE pg_catalog."C",
    job text NOT NULL COLLATE pg_catalog."C",
    number integer NOT NULL,
    record text NOT NULL
);
CREATE TABLE public.jobnet_blockers (
    tenant text NOT NULL COLLATE pg_catalog."C",
    jobnet text NOT NULL COLLATE pg_catalog."C",
    lock text NOT NULL COLLATE pg_catalog."C",
    reason text NOT NULL COLLATE pg_catalog."C",
    detail text NOT NULL
);
CREATE TABLE public.jobnet_calendar_uses (
    tenant text NOT NULL COLLATE pg_catalog."C",
    jobnet text NOT NULL COLLATE pg_catalog."C",
    calendar text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.jobnet_calendars (
    tenant text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    body text NOT NULL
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
    stats text NOT NULL,
    failures integer,
    failure text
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
    error text,
    jobnet text COLLATE pg_catalog."C"
);
CREATE SEQUENCE public.jobnet_commands_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.jobnet_commands_id_seq OWNED BY public.jobnet_commands.id;
CREATE TABLE public.jobnet_dates (
    tenant text NOT NULL COLLATE pg_catalog."C",
    jobnet text NOT NULL COLLATE pg_catalog."C",
    lock text NOT NULL COLLATE pg_catalog."C",
    business_date text NOT NULL COLLATE pg_catalog."C",
    run_id text NOT NULL COLLATE pg_catalog."C",
    outcome text NOT NULL COLLATE pg_catalog."C",
    ordered boolean NOT NULL
);
CREATE TABLE public.jobnet_deadline_cursors (
    tenant text NOT NULL COLLATE pg_catalog."C",
    jobnet text NOT NULL COLLATE pg_catalog."C",
    business_date text NOT NULL COLLATE pg_catalog."C",
    look_at bigint NOT NULL
);
CREATE TABLE public.jobnet_deadline_warnings (
    tenant text NOT NULL COLLATE pg_catalog."C",
    jobnet text NOT NULL COLLATE pg_catalog."C",
    business_date text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.jobnet_deadlines (
    tenant text NOT NULL COLLATE pg_catalog."C",
    jobnet text NOT NULL COLLATE pg_catalog."C",
    business_date text NOT NULL COLLATE pg_catalog."C",
    due_at bigint NOT NULL,
    missed boolean NOT NULL,
    succeeded_at bigint,
    run_id text COLLATE pg_catalog."C"
);
CREATE TABLE public.jobnet_events (
    id text NOT NULL COLLATE pg_catalog."C",
    record text NOT NULL
);
CREATE TABLE public.jobnet_failing (
    tenant text NOT NULL COLLATE pg_catalog."C",
    jobnet text NOT NULL COLLATE pg_catalog."C",
    scheduled_at bigint NOT NULL
);
CREATE TABLE public.jobnet_items (
    run_id text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    phase text NOT NULL COLLATE pg_catalog."C",
    record text NOT NULL,
    outputs text,
    fan_out text COLLATE pg_catalog."C",
    expansion integer,
    number integer,
    CONSTRAINT jobnet_items_phase CHECK ((phase = ANY (ARRAY['idle'::text, 'timed'::text, 'listening'::text, 'held'::text, 'queued'::text, 'sent'::text, 'running'::text, 'nested'::text, 'finished'::text, 'warning'::text, 'error'::text, 'unknown'::text, 'passed'::text, 'cancelled'::text])))
);
CREATE TABLE public.jobnet_jobnets (
    tenant text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    version bigint NOT NULL,
    number integer NOT NULL,
    includes boolean NOT NULL,
    paused boolean NOT NULL,
    deleted boolean NOT NULL,
    keep bigint,
    pruned_until bigint
);
CREATE TABLE public.jobnet_jobs (
    run_id text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    phase text NOT NULL COLLATE pg_catalog."C",
    record text NOT NULL,
    outputs text,
    CONSTRAINT jobnet_jobs_phase CHECK ((phase = ANY (ARRAY['idle'::text, 'timed'::text, 'listening'::text, 'held'::text, 'queued'::text, 'sent'::text, 'running'::text, 'nested'::text, 'finished'::text, 'warning'::text, 'error'::text, 'unknown'::text, 'passed'::text, 'cancelled'::text])))
);
CREATE TABLE public.jobnet_known_files (
    trigger_id bigint NOT NULL,
    digest text NOT NULL COLLATE pg_catalog."C",
    topic text NOT NULL,
    node text NOT NULL COLLATE pg_catalog."C",
    gone_at bigint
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
CREATE TABLE public.jobnet_outcomes (
    tenant text NOT NULL COLLATE pg_catalog."C",
    jobnet text NOT NULL COLLATE pg_catalog."C",
    state text NOT NULL COLLATE pg_catalog."C",
    count bigint NOT NULL,
    ended_at bigint NOT NULL,
    duration bigint
);
CREATE TABLE public.jobnet_outputs (
    run_id text NOT NULL COLLATE pg_catalog."C",
    attempt text NOT NULL COLLATE pg_catalog."C",
    text text NOT NULL,
    size bigint NOT NULL
);
CREATE TABLE public.jobnet_overrides (
    id text NOT NULL COLLATE pg_catalog."C",
    tenant text NOT NULL COLLATE pg_catalog."C",
    jobnet text NOT NULL COLLATE pg_catalog."C",
    business_date text NOT NULL COLLATE pg_catalog."C",
    due_at bigint,
    record text NOT NULL
);
CREATE TABLE public.jobnet_pruned (
    run_id text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.jobnet_rate_uses (
    until bigint NOT NULL,
    attempt text NOT NULL COLLATE pg_catalog."C",
    resource text NOT NULL COLLATE pg_catalog."C",
    tenant text NOT NULL COLLATE pg_catalog."C"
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
    who text,
    origin text NOT NULL COLLATE pg_catalog."C",
    again boolean,
    announced boolean,
    backfill text COLLATE pg_catalog."C",
    max_parallel integer,
    deadline_left bigint,
    lock text COLLATE pg_catalog."C",
    debounce text COLLATE pg_catalog."C",
    moved_from bigint,
    schedule text,
    traceparent text,
    plan_by_time boolean DEFAULT false NOT NULL,
    cancelled_twice boolean,
    has_held boolean,
    overrides text,
    failed_job text,
    CONSTRAINT jobnet_runs_ended CHECK (((ended_at IS NULL) = (state = ANY (ARRAY['new'::text, 'waiting'::text, 'running'::text, 'held'::text])))),
    CONSTRAINT jobnet_runs_origin CHECK ((origin = ANY (ARRAY['firing'::text, 'submission'::text, 'backfill'::text]))),
    CONSTRAINT jobnet_runs_state CHECK ((state = ANY (ARRAY['new'::text, 'waiting'::text, 'running'::text, 'held'::text, 'finished'::text, 'warning'::text, 'error'::text, 'cancelled'::text, 'skipped'::text, 'missed'::text])))
);
CREATE TABLE public.jobnet_schema (
    version_num character varying(32) NOT NULL
);
CREATE TABLE public.jobnet_sessions (
    digest text NOT NULL COLLATE pg_catalog."C",
    token_id text NOT NULL COLLATE pg_catalog."C",
    until bigint NOT NULL
);
CREATE TABLE public.jobnet_set_aside (
    kind text NOT NULL COLLATE pg_catalog."C",
    id text NOT NULL COLLATE pg_catalog."C",
    tenant text COLLATE pg_catalog."C",
    error text NOT NULL,
    at bigint NOT NULL
);
CREATE TABLE public.jobnet_spent (
    tenant text NOT NULL COLLATE pg_catalog."C",
    jobnet text NOT NULL COLLATE pg_catalog."C",
    job text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.jobnet_subscriptions (
    trigger_id bigint NOT NULL,
    topic text NOT NULL COLLATE pg_catalog."C",
    tenant text NOT NULL COLLATE pg_catalog."C",
    whole_topic text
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
    last_at bigint,
    count bigint NOT NULL,
    pauses integer NOT NULL,
    error text,
    schedule text,
    gaps text,
    awaits_run boolean DEFAULT false NOT NULL,
    misses integer DEFAULT 0 NOT NULL,
    tally text COLLATE pg_catalog."C"
);
CREATE TABLE public.jobnet_unpaired_events (
    trigger_id bigint NOT NULL,
    number bigint NOT NULL,
    topic text NOT NULL,
    at bigint NOT NULL,
    business_date text COLLATE pg_catalog."C",
    params text NOT NULL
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
    who text NOT NULL,
    comment text
);
CREATE TABLE public.jobnet_windows (
    id text NOT NULL COLLATE pg_catalog."C",
    tenant text NOT NULL COLLATE pg_catalog."C",
    jobnet text COLLATE pg_catalog."C",
    trigger text COLLATE pg_catalog."C",
    begins bigint NOT NULL,
    ends bigint,
    catch_up boolean NOT NULL,
    who text NOT NULL,
    given_at bigint NOT NULL,
    comment text
);
ALTER TABLE ONLY public.jobnet_alerts ALTER COLUMN id SET DEFAULT nextval('public.jobnet_alerts_id_seq'::regclass);
ALTER TABLE ONLY public.jobnet_commands ALTER COLUMN id SET DEFAULT nextval('public.jobnet_commands_id_seq'::regclass);
INSERT INTO public.jobnet_alerts VALUES (1, 'default', 'ops', 'opening', '1a712f4cf80771fa27bf', 'late', '2027-08-01 needed a success by 2027-08-01 14:00:00 CEST. Its run ended error.', 1817121600000000, '', NULL, NULL);
INSERT INTO public.jobnet_blockers VALUES ('default', 'ordered-pruned', '', 'previous', 'ordered-pruned runs its business dates in order, and 2027-07-29 has had no success. Rerun it, or waive it to go on without it.');
INSERT INTO public.jobnet_blockers VALUES ('default', 'ordered-failed', '', 'previous', 'ordered-failed runs its business dates in order, and 2027-07-31 has had no success. Rerun it, or waive it to go on without it.');
INSERT INTO public.jobnet_blockers VALUES ('default', 'ordered-half-done', '', 'previous', 'ordered-half-done runs its business dates in order, and 2027-07-31 has had no success. Rerun it, or waive it to go on without it.');
INSERT INTO public.jobnet_blockers VALUES ('default', 'ordered-locked', 'customer=a', 'previous', 'ordered-locked runs its business dates in order, and 2027-07-31 has had no success. Rerun it, or waive it to go on without it.');
INSERT INTO public.jobnet_blockers VALUES ('default', 'ordered-paused', '', 'previous', 'ordered-paused runs its business dates in order, and 2027-07-31 has had no run. Backfill it once it is past, or waive it to go on without it.');
INSERT INTO public.jobnet_blockers VALUES ('default', 'ordered-unknown', '', 'previous', 'ordered-unknown runs its business dates in order, and 2027-07-31 has had no success. Rerun it, or waive it to go on without it.');
INSERT INTO public.jobnet_blockers VALUES ('default', 'backfilled', '', 'overlap', 'Run 1a7198039c029c3ed9fc holds the lock of backfilled.');
INSERT INTO public.jobnet_channels VALUES ('default', 'ops', 'json://localhost/hook');
INSERT INTO public.jobnet_cluster VALUES (1, '686a3936fe8c83aa7ecb4a893a085a72', 1, 15, NULL, 1817200800000000, '{"demand":{"":[2,0]},"ended":[["default","finished","",34],["default","error","",24],["default","skipped","operator",1]],"lags":[50,0,0,0,0,0,0,12,0,0],"lag_sum":2400.0}', NULL, NULL);
INSERT INTO public.jobnet_commands VALUES (1, 'default', 'apply', 'once', 1816840800000000, 'operator', 'First version', '{"number":1}', NULL, NULL, 1816840800000000, NULL, NULL);
INSERT INTO public.jobnet_commands VALUES (2, 'default', 'apply', 'once-locked', 1816840800000000, 'operator', 'First version', '{"number":1}', NULL, NULL, 1816840800000000, NULL, NULL);
INSERT INTO public.jobnet_commands VALUES (3, 'default', 'apply', 'once-twice-a-day', 1816840800000000, 'operator', 'First version', '{"number":1}', NULL, NULL, 1816840800000000, NULL, NULL);
INSERT INTO public.jobnet_commands VALUES (4, 'default', 'apply', 'any-locked', 1816840800000000, 'operator', 'First version', '{"number":1}', NULL, NULL, 1816840800000000, NULL, NULL);
INSERT INTO public.jobnet_commands VALUES (5, 'default', 'apply', 'ordered-failed', 1816840800000000, 'operator', 'First version', '{"number":1}', NULL, NULL, 1816840800000000, NULL, NULL);
INSERT INTO public.jobnet_commands VALUES (6, 'default', 'apply', 'ordered-half-done', 1816840800000000, 'operator', 'First version', '{"number":1}', NULL, NULL, 1816840800000000, NULL, NULL);
INSERT INTO public.jobnet_commands VALUES (7, 'default', 'apply', 'ordered-unknown', 1816840800000000, 'operator', 'First version', '{"number":1}', NULL, NULL, 1816840800000000, NULL, NULL);
INSERT INTO public.jobnet_commands VALUES (8, 'default', 'apply', 'ordered-pruned', 1816840800000000, 'operator', 'First version', '{"number":1}', NULL, NULL, 1816840800000000, NULL, NULL);
INSERT INTO public.jobnet_commands VALUES (9, 'default', 'apply', 'ordered-waived', 1816840800000000, 'operator', 'First version', '{"number":1}', NULL, NULL, 1816840800000000, NULL, NULL);
INSERT INTO public.jobnet_commands VALUES (10, 'default', 'apply', 'ordered-paused', 1816840800000000, 'operator', 'First version', '{"number":1}', NULL, NULL, 1816840800000000, NULL, NULL);
INSERT INTO public.jobnet_commands VALUES (11, 'default', 'apply', 'ordered-locked', 1816840800000000, 'operator', 'First version', '{"number":1}', NULL, NULL, 1816840800000000, NULL, NULL);
INSERT INTO public.jobnet_commands VALUES (12, 'default', 'apply', 'source', 1816840800000000, 'operator', 'First version', '{"number":1}', NULL, NULL, 1816840800000000, NULL, NULL);
INSERT INTO public.jobnet_commands VALUES (13, 'default', 'apply', 'month-end', 1816840800000000, 'operator', 'First version', '{"number":1}', NULL, NULL, 1816840800000000, NULL, NULL);
INSERT INTO public.jobnet_commands VALUES (14, 'default', 'apply', 'follower', 1816840800000000, 'operator', 'First version', '{"number":1}', NULL, NULL, 1816840800000000, NULL, NULL);
INSERT INTO public.jobnet_commands VALUES (15, 'default', 'apply', 'follower-within', 1816840800000000, 'operator', 'First version', '{"number":1}', NULL, NULL, 1816840800000000, NULL, NULL);
INSERT INTO public.jobnet_commands VALUES (16, 'default', 'apply', 'follower-if-due', 1816840800000000, 'operator', 'First version', '{"number":1}', NULL, NULL, 1816840800000000, NULL, NULL);
INSERT INTO public.jobnet_commands VALUES (17, 'default', 'apply', 'follower-of-waived', 1816840800000000, 'operator', 'First version', '{"number":1}', NULL, NULL, 1816840800000000, NULL, NULL);
INSERT INTO public.jobnet_commands VALUES (18, 'default', 'apply', 'follower-of-overridden', 1816840800000000, 'operator', 'First version', '{"number":1}', NULL, NULL, 1816840800000000, NULL, NULL);
INSERT INTO public.jobnet_commands VALUES (19, 'default', 'apply', 'overridden', 1816840800000000, 'operator', 'First version', '{"number":1}', NULL, NULL, 1816840800000000, NULL, NULL);
INSERT INTO public.jobnet_commands VALUES (20, 'default', 'apply', 'maintained', 1816840800000000, 'operator', 'First version', '{"number":1}', NULL, NULL, 1816840800000000, NULL, NULL);
INSERT INTO public.jobnet_commands VALUES (21, 'default', 'apply', 'scheduled', 1816840800000000, 'operator', 'First version', '{"number":1}', NULL, NULL, 1816840800000000, NULL, NULL);
INSERT INTO public.jobnet_commands VALUES (22, 'default', 'apply', 'delayed', 1816840800000000, 'operator', 'First version', '{"number":1}', NULL, NULL, 1816840800000000, NULL, NULL);
INSERT INTO public.jobnet_commands VALUES (23, 'default', 'apply', 'files', 1816840800000000, 'operator', 'First version', '{"number":1}', NULL, NULL, 1816840800000000, NULL, NULL);
INSERT INTO public.jobnet_commands VALUES (24, 'default', 'apply', 'paused', 1816840800000000, 'operator', 'First version', '{"number":1}', NULL, NULL, 1816840800000000, NULL, NULL);
INSERT INTO public.jobnet_commands VALUES (25, 'default', 'apply', 'opening', 1816840800000000, 'operator', 'First version', '{"number":1}', NULL, NULL, 1816840800000000, NULL, NULL);
INSERT INTO public.jobnet_commands VALUES (26, 'default', 'apply', 'closing', 1816840800000000, 'operator', 'First version', '{"number":1}', NULL, NULL, 1816840800000000, NULL, NULL);
INSERT INTO public.jobnet_commands VALUES (27, 'default', 'apply', 'backfilled', 1816840800000000, 'operator', 'First version', '{"number":1}', NULL, NULL, 1816840800000000, NULL, NULL);
INSERT INTO public.jobnet_commands VALUES (28, 'default', 'apply', 'fanned', 1816840800000000, 'operator', 'First version', '{"number":1}', NULL, NULL, 1816840800000000, NULL, NULL);
INSERT INTO public.jobnet_commands VALUES (29, 'default', 'apply', 'held', 1816840800000000, 'operator', 'First version', '{"number":1}', NULL, NULL, 1816840800000000, NULL, NULL);
INSERT INTO public.jobnet_commands VALUES (30, 'default', 'channel set', 'ops', 1816840800000000, 'operator', NULL, '{}', NULL, NULL, 1816840800000000, NULL, NULL);
INSERT INTO public.jobnet_commands VALUES (31, 'default', 'pause', 'paused', 1816840800000000, 'operator', 'Audit', '{}', NULL, NULL, 1816840800000000, NULL, NULL);
INSERT INTO public.jobnet_commands VALUES (32, 'default', 'pause', 'ordered-paused', 1816840800000000, 'operator', NULL, '{"from":"2027-07-31 20:00:00 CEST","until":"2027-07-31 23:00:00 CEST"}', NULL, NULL, 1816840800000000, NULL, NULL);
INSERT INTO public.jobnet_commands VALUES (33, 'default', 'waive', '1a707279200212b052e8', 1816941600000000, 'operator', 'By run', '{}', '2027-07-29', 'f2e65fe56a55e719d87383d3e0f67295', 1816941600000000, NULL, 'ordered-waived');
INSERT INTO public.jobnet_commands VALUES (34, 'default', 'waive', 'ordered-locked', 1817028000000000, 'operator', 'By lock value', '{"date":"2027-07-30","lock":"customer=a"}', '2027-07-30', '03e0fc7499d1db6d478f66e8492ee39d', 1817028000000000, NULL, NULL);
INSERT INTO public.jobnet_commands VALUES (35, 'default', 'override', 'overridden', 1817028000000000, 'operator', 'Bank strike', '{"skip":true,"date":"2027-07-31"}', '2027-07-31', '2f193cf440ae943b3b80b403eb451b17', 1817028000000000, NULL, NULL);
INSERT INTO public.jobnet_commands VALUES (36, 'default', 'override', 'overridden', 1817028000000000, 'operator', NULL, '{"move":"25:00","date":"2027-08-01"}', '2027-08-01', '1cb6d0d90782ccbe30be7e736cde9fba', 1817028000000000, NULL, NULL);
INSERT INTO public.jobnet_commands VALUES (37, 'default', 'prune', 'default', 1817031600000000, 'operator', 'All that ended before 13:00 on the 30th', '{"older_than":"1d","runs":17}', NULL, NULL, 1817031600000000, NULL, NULL);
INSERT INTO public.jobnet_commands VALUES (40, 'default', 'schedule set', 'scheduled', 1817114400000000, 'operator', NULL, '{"trigger":"a","keys":{"cron":"0 7 * * *","timezone":"Europe/London","params":{"customer":"a"}}}', NULL, NULL, 1817114400000000, NULL, NULL);
INSERT INTO public.jobnet_commands VALUES (41, 'default', 'schedule set', 'scheduled', 1817114400000000, 'operator', NULL, '{"trigger":"b","keys":{"cron":"0 7 * * *","timezone":"Europe/London","params":{"customer":"b"}}}', NULL, NULL, 1817114400000000, NULL, NULL);
INSERT INTO public.jobnet_commands VALUES (42, 'default', 'schedule set', 'scheduled', 1817114400000000, 'operator', NULL, '{"trigger":"twice","keys":{"every":"20h","count":2,"params":{"customer":"c"},"timezone":"Europe/Paris"}}', NULL, NULL, 1817114400000000, NULL, NULL);
INSERT INTO public.jobnet_commands VALUES (43, 'default', 'pause', 'scheduled', 1817114400000000, 'operator', NULL, '{"trigger":"b"}', NULL, NULL, 1817114400000000, NULL, NULL);
INSERT INTO public.jobnet_commands VALUES (38, 'default', 'waive', 'ordered-waived', 1817114400000000, 'operator', 'By date', '{"date":"2027-07-31","lock":null}', '2027-07-31', 'f0857bf20cc263942117812c6be75f44', 1817114400000000, NULL, NULL);
INSERT INTO public.jobnet_commands VALUES (39, 'default', 'waive', 'ordered-locked', 1817114400000000, 'operator', 'For every value', '{"date":"2027-08-01","lock":null}', '2027-08-01', '438974d13fc7db89b449419041508a9f', 1817114400000000, NULL, NULL);
INSERT INTO public.jobnet_commands VALUES (44, 'default', 'override', 'overridden', 1817197200000000, 'operator', NULL, '{"skip":true,"date":"2027-08-02"}', '2027-08-02', '64a809cb3df26693356406f016f0ddf1', 1817197200000000, NULL, NULL);
INSERT INTO public.jobnet_commands VALUES (45, 'default', 'override', 'overridden', 1817197200000000, 'operator', NULL, '{"move":"25:00","date":"2027-08-03"}', '2027-08-03', '8e6f237ed6ceb0ab032b0fdda327853d', 1817197200000000, NULL, NULL);
INSERT INTO public.jobnet_commands VALUES (46, 'default', 'override', 'overridden', 1817197200000000, 'operator', NULL, '{"hold":["report"],"date":"2027-08-04"}', '2027-08-04', 'ac748a151eb1a2c706e91d9667455ed5', 1817197200000000, NULL, NULL);
INSERT INTO public.jobnet_commands VALUES (47, 'default', 'override', 'overridden', 1817197200000000, 'operator', NULL, '{"bypass":["post"],"date":"2027-08-05"}', '2027-08-05', '4e85206f58b8e98b6fd0de0bfd69aab6', 1817197200000000, NULL, NULL);
INSERT INTO public.jobnet_commands VALUES (48, 'default', 'pause', 'maintained', 1817197200000000, 'operator', 'Database upgrade', '{"from":"2027-08-03 17:00:00 CEST","until":"2027-08-03 19:00:00 CEST"}', NULL, NULL, 1817197200000000, NULL, NULL);
INSERT INTO public.jobnet_commands VALUES (50, 'default', 'backfill', 'backfilled', 1817199000000000, 'operator', NULL, '{"start":"2027-07-25","until":"2027-07-28","runs":3}', NULL, NULL, 1817199000000000, NULL, NULL);
INSERT INTO public.jobnet_commands VALUES (51, 'default', 'token create', 'admin-6', 1817200800000000, 'operator', NULL, '{"role":"admin","all_tenants":false}', NULL, NULL, 1817200800000000, NULL, NULL);
INSERT INTO public.jobnet_commands VALUES (49, 'default', 'pause', 'maintained', 1817197200000000, 'operator', NULL, '{"from":"2027-08-04 17:00:00 CEST","until":"2027-08-04 19:00:00 CEST","catch_up":true}', NULL, NULL, 1817197200000000, NULL, NULL);
INSERT INTO public.jobnet_dates VALUES ('default', 'once', '', '2027-07-10', '1a70426870000ff8c4ab', 'succeeded', false);
INSERT INTO public.jobnet_dates VALUES ('default', 'once-locked', 'customer=a', '2027-07-10', '1a70426870000ff8c4af', 'succeeded', false);
INSERT INTO public.jobnet_dates VALUES ('default', 'once', '', '2027-07-11', '1a70426870000ff8c4ac', 'failed', false);
INSERT INTO public.jobnet_dates VALUES ('default', 'once-locked', 'customer=a', '2027-07-11', '1a70426870000ff8c4b0', 'failed', false);
INSERT INTO public.jobnet_dates VALUES ('default', 'once', '', '2027-07-12', '1a70426870000ff8c4ad', 'failed', false);
INSERT INTO public.jobnet_dates VALUES ('default', 'once-locked', 'customer=a', '2027-07-12', '1a70426870000ff8c4b1', 'failed', false);
INSERT INTO public.jobnet_dates VALUES ('default', 'once', '', '2027-07-13', '1a70426870000ff8c4ae', 'unknown', false);
INSERT INTO public.jobnet_dates VALUES ('default', 'once-locked', 'customer=a', '2027-07-13', '1a70426870000ff8c4b2', 'unknown', false);
INSERT INTO public.jobnet_dates VALUES ('default', 'ordered-locked', 'customer=a', '2027-07-29', '1a707279200212b052e3', 'succeeded', true);
INSERT INTO public.jobnet_dates VALUES ('default', 'ordered-locked', 'customer=b', '2027-07-29', '1a707279200212b052e4', 'succeeded', true);
INSERT INTO public.jobnet_dates VALUES ('default', 'ordered-pruned', '', '2027-07-29', '1a707279200212b052e6', 'failed', true);
INSERT INTO public.jobnet_dates VALUES ('default', 'ordered-waived', '', '2027-07-29', '1a707279200212b052e8', 'failed', true);
INSERT INTO public.jobnet_dates VALUES ('default', 'ordered-failed', '', '2027-07-29', '1a707279200212b052e1', 'succeeded', true);
INSERT INTO public.jobnet_dates VALUES ('default', 'ordered-half-done', '', '2027-07-29', '1a707279200212b052e2', 'succeeded', true);
INSERT INTO public.jobnet_dates VALUES ('default', 'ordered-paused', '', '2027-07-29', '1a707279200212b052e5', 'succeeded', true);
INSERT INTO public.jobnet_dates VALUES ('default', 'ordered-unknown', '', '2027-07-29', '1a707279200212b052e7', 'succeeded', true);
INSERT INTO public.jobnet_dates VALUES ('default', 'ordered-waived', '', '2027-07-29', '', 'waived', false);
INSERT INTO public.jobnet_dates VALUES ('default', 'ordered-pruned', '', '2027-07-30', '1a70c4dee005a3d37e09', 'live', true);
INSERT INTO public.jobnet_dates VALUES ('default', 'ordered-locked', 'customer=a', '2027-07-30', '1a70c4dee005a3d37e06', 'failed', true);
INSERT INTO public.jobnet_dates VALUES ('default', 'ordered-locked', 'customer=b', '2027-07-30', '1a70c4dee005a3d37e07', 'succeeded', true);
INSERT INTO public.jobnet_dates VALUES ('default', 'ordered-failed', '', '2027-07-30', '1a70c4dee005a3d37e04', 'succeeded', true);
INSERT INTO public.jobnet_dates VALUES ('default', 'ordered-half-done', '', '2027-07-30', '1a70c4dee005a3d37e05', 'succeeded', true);
INSERT INTO public.jobnet_dates VALUES ('default', 'ordered-paused', '', '2027-07-30', '1a70c4dee005a3d37e08', 'succeeded', true);
INSERT INTO public.jobnet_dates VALUES ('default', 'ordered-unknown', '', '2027-07-30', '1a70c4dee005a3d37e0a', 'succeeded', true);
INSERT INTO public.jobnet_dates VALUES ('default', 'ordered-waived', '', '2027-07-30', '1a70c4dee005a3d37e0b', 'succeeded', true);
INSERT INTO public.jobnet_dates VALUES ('default', 'ordered-locked', 'customer=a', '2027-07-30', '', 'waived', false);
INSERT INTO public.jobnet_dates VALUES ('default', 'once', '', '2027-07-20', '1a70f4ef90053d985a60', 'succeeded', false);
INSERT INTO public.jobnet_dates VALUES ('default', 'once-locked', 'customer=a', '2027-07-20', '1a70f4ef90053d985a64', 'succeeded', false);
INSERT INTO public.jobnet_dates VALUES ('default', 'once', '', '2027-07-21', '1a70f4ef90053d985a61', 'failed', false);
INSERT INTO public.jobnet_dates VALUES ('default', 'once-locked', 'customer=a', '2027-07-21', '1a70f4ef90053d985a65', 'failed', false);
INSERT INTO public.jobnet_dates VALUES ('default', 'once', '', '2027-07-22', '1a70f4ef90053d985a62', 'failed', false);
INSERT INTO public.jobnet_dates VALUES ('default', 'once-locked', 'customer=a', '2027-07-22', '1a70f4ef90053d985a66', 'failed', false);
INSERT INTO public.jobnet_dates VALUES ('default', 'once', '', '2027-07-23', '1a70f4ef90053d985a63', 'unknown', false);
INSERT INTO public.jobnet_dates VALUES ('default', 'once-locked', 'customer=a', '2027-07-23', '1a70f4ef90053d985a67', 'unknown', false);
INSERT INTO public.jobnet_dates VALUES ('default', 'overridden', '*', '2027-07-31', '1a70f4ef90053d985a68', 'waived', false);
INSERT INTO public.jobnet_dates VALUES ('default', 'overridden', '', '2027-07-31', '1a711066d00549f89944', 'waived', true);
INSERT INTO public.jobnet_dates VALUES ('default', 'ordered-pruned', '', '2027-07-31', '1a711744a0027c324dfa', 'live', true);
INSERT INTO public.jobnet_dates VALUES ('default', 'ordered-failed', '', '2027-07-31', '1a711744a0027c324df6', 'failed', true);
INSERT INTO public.jobnet_dates VALUES ('default', 'ordered-locked', 'customer=a', '2027-07-31', '1a711744a0027c324df8', 'failed', true);
INSERT INTO public.jobnet_dates VALUES ('default', 'ordered-locked', 'customer=b', '2027-07-31', '1a711744a0027c324df9', 'succeeded', true);
INSERT INTO public.jobnet_dates VALUES ('default', 'ordered-unknown', '', '2027-07-31', '1a711744a0027c324dfb', 'unknown', true);
INSERT INTO public.jobnet_dates VALUES ('default', 'ordered-waived', '', '2027-07-31', '1a711744a0027c324dfc', 'failed', true);
INSERT INTO public.jobnet_dates VALUES ('default', 'ordered-half-done', '', '2027-07-31', '1a711744a0027c324df7', 'failed', true);
INSERT INTO public.jobnet_dates VALUES ('default', 'ordered-waived', '*', '2027-07-31', '', 'waived', false);
INSERT INTO public.jobnet_dates VALUES ('default', 'ordered-locked', '*', '2027-08-01', '', 'waived', false);
INSERT INTO public.jobnet_dates VALUES ('default', 'ordered-failed', '', '2027-08-01', '1a7169aa600784ba75b6', 'live', true);
INSERT INTO public.jobnet_dates VALUES ('default', 'ordered-half-done', '', '2027-08-01', '1a7169aa600784ba75b7', 'live', true);
INSERT INTO public.jobnet_dates VALUES ('default', 'ordered-locked', 'customer=a', '2027-08-01', '1a7169aa600784ba75b8', 'live', true);
INSERT INTO public.jobnet_dates VALUES ('default', 'ordered-paused', '', '2027-08-01', '1a7169aa600784ba75ba', 'live', true);
INSERT INTO public.jobnet_dates VALUES ('default', 'ordered-pruned', '', '2027-08-01', '1a7169aa600784ba75bb', 'live', true);
INSERT INTO public.jobnet_dates VALUES ('default', 'ordered-unknown', '', '2027-08-01', '1a7169aa600784ba75bc', 'live', true);
INSERT INTO public.jobnet_dates VALUES ('default', 'ordered-locked', 'customer=b', '2027-08-01', '1a7169aa600784ba75b9', 'succeeded', true);
INSERT INTO public.jobnet_dates VALUES ('default', 'ordered-waived', '', '2027-08-01', '1a7169aa600784ba75bd', 'succeeded', true);
INSERT INTO public.jobnet_dates VALUES ('default', 'overridden', '', '2027-08-01', '1a7173f7180750a79f3c', 'succeeded', true);
INSERT INTO public.jobnet_dates VALUES ('default', 'once-twice-a-day', '', '2027-08-02', '1a71964c2800cdef2cc9', 'succeeded', false);
INSERT INTO public.jobnet_dates VALUES ('default', 'backfilled', '', '2027-07-26', '1a7198039c029c3ed9fc', 'live', false);
INSERT INTO public.jobnet_dates VALUES ('default', 'backfilled', '', '2027-07-27', '1a7198039c029c3ed9fd', 'live', false);
INSERT INTO public.jobnet_dates VALUES ('default', 'backfilled', '', '2027-07-25', '1a7198039c029c3ed9fb', 'succeeded', false);
INSERT INTO public.jobnet_deadline_cursors VALUES ('default', 'opening', '2027-08-02', 1817208000000000);
INSERT INTO public.jobnet_deadline_cursors VALUES ('default', 'closing', '2027-08-02', 1817208000000000);
INSERT INTO public.jobnet_deadlines VALUES ('default', 'opening', '2027-07-31', 1817035200000000, false, 1817002860000000, '1a70dce738007ac6f1ee');
INSERT INTO public.jobnet_deadlines VALUES ('default', 'closing', '2027-07-31', 1817035200000000, false, 1817002860000000, '1a70dce738007ac6f1ed');
INSERT INTO public.jobnet_deadlines VALUES ('default', 'opening', '2027-08-01', 1817121600000000, true, NULL, NULL);
INSERT INTO public.jobnet_deadlines VALUES ('default', 'closing', '2027-08-01', 1817121600000000, false, 1817089260000000, '1a712f4cf80771fa27be');
INSERT INTO public.jobnet_items VALUES ('1a71984cda02db43198b', 'load/*', 'finished', '{"item":["load",-1,1,["a","b","c","d","e","f","g","h"]],"attempts":[]}', NULL, NULL, NULL, NULL);
INSERT INTO public.jobnet_items VALUES ('1a71984cda02db43198b', 'load/5', 'running', '{"at":1817200560000000,"item":["load",5,1,"f"],"attempts":[{"id":"825fa3f04237838be7a9e94133020e77","node":"a","sent_at":1817200560000000,"started_at":1817200560000000,"ended_at":null,"state":null,"exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-3261840cd540fca9","lease":300000000,"ahead":false}]}', NULL, 'load', 1, 5);
INSERT INTO public.jobnet_items VALUES ('1a71984cda02db43198b', 'load/0', 'finished', '{"at":1817199960000000,"tried":true,"item":["load",0,1,"a"],"attempts":[{"id":"7139705f03dc4dfa6b25d3c7b9ecfeb8","node":"a","sent_at":1817199360000000,"started_at":1817199360000000,"ended_at":1817199960000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-3261840cd540fca9","lease":300000000,"ahead":false}]}', '{"loaded":"a"}', 'load', 1, 0);
INSERT INTO public.jobnet_items VALUES ('1a71984cda02db43198b', 'load/1', 'finished', '{"at":1817199960000000,"tried":true,"item":["load",1,1,"b"],"attempts":[{"id":"6f693d414796e0c5f554bfc28df70f48","node":"a","sent_at":1817199360000000,"started_at":1817199360000000,"ended_at":1817199960000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-3261840cd540fca9","lease":300000000,"ahead":false}]}', '{"loaded":"b"}', 'load', 1, 1);
INSERT INTO public.jobnet_items VALUES ('1a71984cda02db43198b', 'load/2', 'finished', '{"at":1817200560000000,"tried":true,"item":["load",2,1,"c"],"attempts":[{"id":"e31dd75c690773804bb1457fcb8c5f4e","node":"a","sent_at":1817199960000000,"started_at":1817199960000000,"ended_at":1817200560000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-3261840cd540fca9","lease":300000000,"ahead":false}]}', '{"loaded":"c"}', 'load', 1, 2);
INSERT INTO public.jobnet_items VALUES ('1a71984cda02db43198b', 'load/3', 'finished', '{"at":1817200560000000,"tried":true,"item":["load",3,1,"d"],"attempts":[{"id":"d17c11a0b433e79df04a3e322006ec54","node":"a","sent_at":1817199960000000,"started_at":1817199960000000,"ended_at":1817200560000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-3261840cd540fca9","lease":300000000,"ahead":false}]}', '{"loaded":"d"}', 'load', 1, 3);
INSERT INTO public.jobnet_items VALUES ('1a71984cda02db43198b', 'load/4', 'running', '{"at":1817200560000000,"item":["load",4,1,"e"],"attempts":[{"id":"c574cc55a1cdb77546123946391e39fc","node":"a","sent_at":1817200560000000,"started_at":1817200560000000,"ended_at":null,"state":null,"exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-3261840cd540fca9","lease":300000000,"ahead":false}]}', NULL, 'load', 1, 4);
INSERT INTO public.jobnet_jobnets VALUES ('default', 'once-twice-a-day', 4353444520422691759, 1, false, false, false, NULL, NULL);
INSERT INTO public.jobnet_jobnets VALUES ('default', 'any-locked', 4353444520422691761, 1, false, false, false, NULL, NULL);
INSERT INTO public.jobnet_jobnets VALUES ('default', 'month-end', 4353444520422691779, 1, false, false, false, NULL, NULL);
INSERT INTO public.jobnet_jobnets VALUES ('default', 'follower', 4353444520422691781, 1, false, false, false, NULL, NULL);
INSERT INTO public.jobnet_jobnets VALUES ('default', 'follower-within', 4353444520422691782, 1, false, false, false, NULL, NULL);
INSERT INTO public.jobnet_jobnets VALUES ('default', 'follower-if-due', 4353444520422691783, 1, false, false, false, NULL, NULL);
INSERT INTO public.jobnet_jobnets VALUES ('default', 'follower-of-waived', 4353444520422691784, 1, false, false, false, NULL, NULL);
INSERT INTO public.jobnet_jobnets VALUES ('default', 'follower-of-overridden', 4353444520422691785, 1, false, false, false, NULL, NULL);
INSERT INTO public.jobnet_jobnets VALUES ('default', 'overridden', 4353444520422691786, 1, false, false, false, NULL, NULL);
INSERT INTO public.jobnet_jobnets VALUES ('default', 'maintained', 4353444520422691788, 1, false, false, false, NULL, NULL);
INSERT INTO public.jobnet_jobnets VALUES ('default', 'scheduled', 4353444520422691790, 1, false, false, false, NULL, NULL);
INSERT INTO public.jobnet_jobnets VALUES ('default', 'delayed', 4353444520422691791, 1, false, false, false, NULL, NULL);
INSERT INTO public.jobnet_jobnets VALUES ('default', 'files', 4353444520422691792, 1, false, false, false, NULL, NULL);
INSERT INTO public.jobnet_jobnets VALUES ('default', 'opening', 4353444520422691796, 1, false, false, false, NULL, NULL);
INSERT INTO public.jobnet_jobnets VALUES ('default', 'closing', 4353444520422691798, 1, false, false, false, NULL, NULL);
INSERT INTO public.jobnet_jobnets VALUES ('default', 'backfilled', 4353444520422691800, 1, false, false, false, NULL, NULL);
INSERT INTO public.jobnet_jobnets VALUES ('default', 'fanned', 4353444520422691802, 1, false, false, false, NULL, NULL);
INSERT INTO public.jobnet_jobnets VALUES ('default', 'held', 4353444520422691803, 1, false, false, false, NULL, NULL);
INSERT INTO public.jobnet_jobnets VALUES ('default', 'paused', 4353444520422691794, 1, false, true, false, NULL, NULL);
INSERT INTO public.jobnet_jobnets VALUES ('default', 'once', 4353444520422691757, 1, false, false, false, NULL, 1816840800000001);
INSERT INTO public.jobnet_jobnets VALUES ('default', 'once-locked', 4353444520422691758, 1, false, false, false, NULL, 1816840800000001);
INSERT INTO public.jobnet_jobnets VALUES ('default', 'ordered-failed', 4353444520422691762, 1, false, false, false, NULL, 1816891200000001);
INSERT INTO public.jobnet_jobnets VALUES ('default', 'ordered-half-done', 4353444520422691764, 1, false, false, false, NULL, 1816891200000001);
INSERT INTO public.jobnet_jobnets VALUES ('default', 'ordered-locked', 4353444520422691774, 1, false, false, false, NULL, 1816891200000001);
INSERT INTO public.jobnet_jobnets VALUES ('default', 'ordered-paused', 4353444520422691772, 1, false, false, false, NULL, 1816891200000001);
INSERT INTO public.jobnet_jobnets VALUES ('default', 'ordered-pruned', 4353444520422691768, 1, false, false, false, NULL, 1816891200000001);
INSERT INTO public.jobnet_jobnets VALUES ('default', 'ordered-unknown', 4353444520422691766, 1, false, false, false, NULL, 1816891200000001);
INSERT INTO public.jobnet_jobnets VALUES ('default', 'ordered-waived', 4353444520422691770, 1, false, false, false, NULL, 1816891200000001);
INSERT INTO public.jobnet_jobnets VALUES ('default', 'source', 4353444520422691777, 1, false, false, false, NULL, 1816920000000001);
INSERT INTO public.jobnet_jobs VALUES ('1a70c4dee005a3d37e04', 'report', 'finished', '{"at":1816977720000000,"tried":true,"attempts":[{"id":"6455d4a6294dac610ed9d8b90ccbde5f","node":"a","sent_at":1816977660000000,"started_at":1816977660000000,"ended_at":1816977720000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-3261840cd540fca9","lease":300000000,"ahead":false}]}', NULL);
INSERT INTO public.jobnet_jobs VALUES ('1a70c4dee005a3d37e05', 'report', 'finished', '{"at":1816977720000000,"tried":true,"attempts":[{"id":"1b1719bd0fe9e5ff7355abc7924591bd","node":"a","sent_at":1816977660000000,"started_at":1816977660000000,"ended_at":1816977720000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-3261840cd540fca9","lease":300000000,"ahead":false}]}', NULL);
INSERT INTO public.jobnet_jobs VALUES ('1a70c4dee005a3d37e08', 'report', 'finished', '{"at":1816977720000000,"tried":true,"attempts":[{"id":"f59cb02214dd013e0b7857a011e03b19","node":"a","sent_at":1816977660000000,"started_at":1816977660000000,"ended_at":1816977720000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-3261840cd540fca9","lease":300000000,"ahead":false}]}', NULL);
INSERT INTO public.jobnet_jobs VALUES ('1a70c4dee005a3d37e04', 'post', 'finished', '{"at":1816977660000000,"tried":true,"attempts":[{"id":"24d29a8ade4caaa9dda95b53cf5c64c6","node":"a","sent_at":1816977600000000,"started_at":1816977600000000,"ended_at":1816977660000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-3261840cd540fca9","lease":300000000,"ahead":false}]}', NULL);
INSERT INTO public.jobnet_jobs VALUES ('1a70c4dee005a3d37e05', 'post', 'finished', '{"at":1816977660000000,"tried":true,"attempts":[{"id":"eeae63a723b7ba4965c9cc75cdf56830","node":"a","sent_at":1816977600000000,"started_at":1816977600000000,"ended_at":1816977660000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-3261840cd540fca9","lease":300000000,"ahead":false}]}', NULL);
INSERT INTO public.jobnet_jobs VALUES ('1a70c4dee005a3d37e06', 'post', 'error', '{"at":1816977660000000,"tried":true,"attempts":[{"id":"062e4bd043d56d097bb194e8e8a3c88a","node":"a","sent_at":1816977600000000,"started_at":1816977600000000,"ended_at":1816977660000000,"state":"error","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-3261840cd540fca9","lease":300000000,"ahead":false}]}', NULL);
INSERT INTO public.jobnet_jobs VALUES ('1a70c4dee005a3d37e07', 'post', 'finished', '{"at":1816977660000000,"tried":true,"attempts":[{"id":"d7643aec54729fac833e3d7e52bd940c","node":"a","sent_at":1816977600000000,"started_at":1816977600000000,"ended_at":1816977660000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-3261840cd540fca9","lease":300000000,"ahead":false}]}', NULL);
INSERT INTO public.jobnet_jobs VALUES ('1a70c4dee005a3d37e08', 'post', 'finished', '{"at":1816977660000000,"tried":true,"attempts":[{"id":"08344a4654addd53172c368a0dfb953f","node":"a","sent_at":1816977600000000,"started_at":1816977600000000,"ended_at":1816977660000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-3261840cd540fca9","lease":300000000,"ahead":false}]}', NULL);
INSERT INTO public.jobnet_jobs VALUES ('1a70c4dee005a3d37e0a', 'post', 'finished', '{"at":1816977660000000,"tried":true,"attempts":[{"id":"e133f8bf5c1c6f4320d268b6c233378a","node":"a","sent_at":1816977600000000,"started_at":1816977600000000,"ended_at":1816977660000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-3261840cd540fca9","lease":300000000,"ahead":false}]}', NULL);
INSERT INTO public.jobnet_jobs VALUES ('1a70c4dee005a3d37e0b', 'post', 'finished', '{"at":1816977660000000,"tried":true,"attempts":[{"id":"28ff5267cdbc1b28c841246c05999a4a","node":"a","sent_at":1816977600000000,"started_at":1816977600000000,"ended_at":1816977660000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-3261840cd540fca9","lease":300000000,"ahead":false}]}', NULL);
INSERT INTO public.jobnet_jobs VALUES ('1a70c4dee005a3d37e0a', 'report', 'finished', '{"at":1816977720000000,"tried":true,"attempts":[{"id":"19fe43b732f45ee577b343317119abd5","node":"a","sent_at":1816977660000000,"started_at":1816977660000000,"ended_at":1816977720000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-3261840cd540fca9","lease":300000000,"ahead":false}]}', NULL);
INSERT INTO public.jobnet_jobs VALUES ('1a70c4dee005a3d37e0b', 'report', 'finished', '{"at":1816977720000000,"tried":true,"attempts":[{"id":"787d94106807abd2b46a360da6dbf702","node":"a","sent_at":1816977660000000,"started_at":1816977660000000,"ended_at":1816977720000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-3261840cd540fca9","lease":300000000,"ahead":false}]}', NULL);
INSERT INTO public.jobnet_jobs VALUES ('1a70e056200516e054e0', 'post', 'finished', '{"at":1817006460000000,"tried":true,"attempts":[{"id":"62929a81a14e5868f3622d13afb68f9b","node":"a","sent_at":1817006400000000,"started_at":1817006400000000,"ended_at":1817006460000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-3261840cd540fca9","lease":300000000,"ahead":false}]}', NULL);
INSERT INTO public.jobnet_jobs VALUES ('1a70e056200516e054e1', 'post', 'finished', '{"at":1817006460000000,"tried":true,"attempts":[{"id":"9a3358d8f8fb11877952ab2a9c01cc48","node":"a","sent_at":1817006400000000,"started_at":1817006400000000,"ended_at":1817006460000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-3261840cd540fca9","lease":300000000,"ahead":false}]}', NULL);
INSERT INTO public.jobnet_jobs VALUES ('1a70dce738007ac6f1ed', 'post', 'finished', '{"at":1817002860000000,"tried":true,"attempts":[{"id":"26c6f5b8d6fd5cc26e123df25dd956cd","node":"a","sent_at":1817002800000000,"started_at":1817002800000000,"ended_at":1817002860000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-3261840cd540fca9","lease":300000000,"ahead":false}]}', NULL);
INSERT INTO public.jobnet_jobs VALUES ('1a70dce738007ac6f1ee', 'post', 'finished', '{"at":1817002860000000,"tried":true,"attempts":[{"id":"0e59e61cb73dbeb1ca0c8ca8564e0616","node":"a","sent_at":1817002800000000,"started_at":1817002800000000,"ended_at":1817002860000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-3261840cd540fca9","lease":300000000,"ahead":false}]}', NULL);
INSERT INTO public.jobnet_jobs VALUES ('1a70f4ef90053d985a60', 'report', 'finished', '{"at":1817028120000000,"tried":true,"attempts":[{"id":"e4765f80bd8cec89a55ef415d0505a09","node":"a","sent_at":1817028060000000,"started_at":1817028060000000,"ended_at":1817028120000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-3261840cd540fca9","lease":300000000,"ahead":false}]}', NULL);
INSERT INTO public.jobnet_jobs VALUES ('1a70f4ef900381db12c3', 'post', 'finished', '{"at":1817028060000000,"tried":true,"attempts":[{"id":"660d6740da00afa68c7bd70e22535cb4","node":"a","sent_at":1817028000000000,"started_at":1817028000000000,"ended_at":1817028060000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-3261840cd540fca9","lease":300000000,"ahead":false}]}', NULL);
INSERT INTO public.jobnet_jobs VALUES ('1a70f4ef90053d985a60', 'post', 'finished', '{"at":1817028060000000,"tried":true,"attempts":[{"id":"f08ed91a580b4fde7b8a090308983178","node":"a","sent_at":1817028000000000,"started_at":1817028000000000,"ended_at":1817028060000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-3261840cd540fca9","lease":300000000,"ahead":false}]}', NULL);
INSERT INTO public.jobnet_jobs VALUES ('1a70f4ef90053d985a64', 'post', 'finished', '{"at":1817028060000000,"tried":true,"attempts":[{"id":"4f7a9a615b5652bbbbea808f4ef9a368","node":"a","sent_at":1817028000000000,"started_at":1817028000000000,"ended_at":1817028060000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-3261840cd540fca9","lease":300000000,"ahead":false}]}', NULL);
INSERT INTO public.jobnet_jobs VALUES ('1a70f4ef90053d985a64', 'report', 'finished', '{"at":1817028120000000,"tried":true,"attempts":[{"id":"a8165f7c01b0221ac0dfa24f79c1899a","node":"a","sent_at":1817028060000000,"started_at":1817028060000000,"ended_at":1817028120000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-3261840cd540fca9","lease":300000000,"ahead":false}]}', NULL);
INSERT INTO public.jobnet_jobs VALUES ('1a70f4ef90053d985a61', 'post', 'error', '{"at":1817028180000000,"tried":true,"attempts":[{"id":"4be5643a9dd52b96e02601766a102abf","node":"a","sent_at":1817028120000000,"started_at":1817028120000000,"ended_at":1817028180000000,"state":"error","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-3261840cd540fca9","lease":300000000,"ahead":false}]}', NULL);
INSERT INTO public.jobnet_jobs VALUES ('1a70f4ef90053d985a61', 'report', 'error', '{"at":1817028180000000,"detail":"Job post ended error.","inherited":true,"attempts":[]}', NULL);
INSERT INTO public.jobnet_jobs VALUES ('1a70f4ef90053d985a65', 'post', 'error', '{"at":1817028180000000,"tried":true,"attempts":[{"id":"ff3810aa86d8d48faf7e2d08ee490190","node":"a","sent_at":1817028120000000,"started_at":1817028120000000,"ended_at":1817028180000000,"state":"error","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-3261840cd540fca9","lease":300000000,"ahead":false}]}', NULL);
INSERT INTO public.jobnet_jobs VALUES ('1a70f4ef90053d985a65', 'report', 'error', '{"at":1817028180000000,"detail":"Job post ended error.","inherited":true,"attempts":[]}', NULL);
INSERT INTO public.jobnet_jobs VALUES ('1a70f4ef90053d985a63', 'post', 'unknown', '{"at":1817028360000000,"tried":true,"attempts":[{"id":"d928ffd350662ba6f7a7a340c4d91f54","node":"a","sent_at":1817028300000000,"started_at":1817028300000000,"ended_at":1817028360000000,"state":"unknown","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-3261840cd540fca9","lease":300000000,"ahead":false}]}', NULL);
INSERT INTO public.jobnet_jobs VALUES ('1a70f4ef90053d985a62', 'post', 'finished', '{"at":1817028240000000,"tried":true,"attempts":[{"id":"010089e41ca81a4e5c0436685e705523","node":"a","sent_at":1817028180000000,"started_at":1817028180000000,"ended_at":1817028240000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-3261840cd540fca9","lease":300000000,"ahead":false}]}', NULL);
INSERT INTO public.jobnet_jobs VALUES ('1a70f4ef90053d985a66', 'post', 'finished', '{"at":1817028240000000,"tried":true,"attempts":[{"id":"94481ef32404bb169c166b72962b29b9","node":"a","sent_at":1817028180000000,"started_at":1817028180000000,"ended_at":1817028240000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-3261840cd540fca9","lease":300000000,"ahead":false}]}', NULL);
INSERT INTO public.jobnet_jobs VALUES ('1a70f4ef90053d985a63', 'report', 'error', '{"at":1817028360000000,"detail":"Job post ended unknown.","inherited":true,"attempts":[]}', NULL);
INSERT INTO public.jobnet_jobs VALUES ('1a70f4ef90053d985a67', 'post', 'unknown', '{"at":1817028360000000,"tried":true,"attempts":[{"id":"356a9b7742d28d4e53a606561d121c22","node":"a","sent_at":1817028300000000,"started_at":1817028300000000,"ended_at":1817028360000000,"state":"unknown","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-3261840cd540fca9","lease":300000000,"ahead":false}]}', NULL);
INSERT INTO public.jobnet_jobs VALUES ('1a70f4ef90053d985a62', 'report', 'error', '{"at":1817028300000000,"tried":true,"attempts":[{"id":"8214dc51aee3b9a060b3d89f48822660","node":"a","sent_at":1817028240000000,"started_at":1817028240000000,"ended_at":1817028300000000,"state":"error","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-3261840cd540fca9","lease":300000000,"ahead":false}]}', NULL);
INSERT INTO public.jobnet_jobs VALUES ('1a70f4ef90053d985a66', 'report', 'error', '{"at":1817028300000000,"tried":true,"attempts":[{"id":"b2557e6e3e3af941f7789ae13014749e","node":"a","sent_at":1817028240000000,"started_at":1817028240000000,"ended_at":1817028300000000,"state":"error","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-3261840cd540fca9","lease":300000000,"ahead":false}]}', NULL);
INSERT INTO public.jobnet_jobs VALUES ('1a70f4ef90053d985a67', 'report', 'error', '{"at":1817028360000000,"detail":"Job post ended unknown.","inherited":true,"attempts":[]}', NULL);
INSERT INTO public.jobnet_jobs VALUES ('1a711744a0027c324df6', 'post', 'error', '{"at":1817064060000000,"tried":true,"attempts":[{"id":"757fb57d3be58ab92a71754c6d1e8265","node":"a","sent_at":1817064000000000,"started_at":1817064000000000,"ended_at":1817064060000000,"state":"error","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-3261840cd540fca9","lease":300000000,"ahead":false}]}', NULL);
INSERT INTO public.jobnet_jobs VALUES ('1a711744a0027c324df7', 'post', 'finished', '{"at":1817064060000000,"tried":true,"attempts":[{"id":"91372950c868197233b5609e2aaa7d46","node":"a","sent_at":1817064000000000,"started_at":1817064000000000,"ended_at":1817064060000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-3261840cd540fca9","lease":300000000,"ahead":false}]}', NULL);
INSERT INTO public.jobnet_jobs VALUES ('1a711744a0027c324df8', 'post', 'error', '{"at":1817064060000000,"tried":true,"attempts":[{"id":"bc102de4aeee6ed28a43ea41ce6a3a83","node":"a","sent_at":1817064000000000,"started_at":1817064000000000,"ended_at":1817064060000000,"state":"error","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-3261840cd540fca9","lease":300000000,"ahead":false}]}', NULL);
INSERT INTO public.jobnet_jobs VALUES ('1a711744a0027c324df9', 'post', 'finished', '{"at":1817064060000000,"tried":true,"attempts":[{"id":"23eddb560947e24fc0959d3f51e87196","node":"a","sent_at":1817064000000000,"started_at":1817064000000000,"ended_at":1817064060000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-3261840cd540fca9","lease":300000000,"ahead":false}]}', NULL);
INSERT INTO public.jobnet_jobs VALUES ('1a7169aa600784ba75b9', 'post', 'finished', '{"at":1817150460000000,"tried":true,"attempts":[{"id":"8778407d57fb87be73d60011d487f5f5","node":"a","sent_at":1817150400000000,"started_at":1817150400000000,"ended_at":1817150460000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-3261840cd540fca9","lease":300000000,"ahead":false}]}', NULL);
INSERT INTO public.jobnet_jobs VALUES ('1a711744a0027c324df6', 'report', 'error', '{"at":1817064060000000,"detail":"Job post ended error.","inherited":true,"attempts":[]}', NULL);
INSERT INTO public.jobnet_jobs VALUES ('1a711744a0027c324dfb', 'post', 'unknown', '{"at":1817064060000000,"tried":true,"attempts":[{"id":"5715fc49aff8cab67c026725462119ca","node":"a","sent_at":1817064000000000,"started_at":1817064000000000,"ended_at":1817064060000000,"state":"unknown","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-3261840cd540fca9","lease":300000000,"ahead":false}]}', NULL);
INSERT INTO public.jobnet_jobs VALUES ('1a711744a0027c324dfb', 'report', 'error', '{"at":1817064060000000,"detail":"Job post ended unknown.","inherited":true,"attempts":[]}', NULL);
INSERT INTO public.jobnet_jobs VALUES ('1a711744a0027c324dfc', 'post', 'error', '{"at":1817064060000000,"tried":true,"attempts":[{"id":"276065c514333530d06e74b6e138e1e4","node":"a","sent_at":1817064000000000,"started_at":1817064000000000,"ended_at":1817064060000000,"state":"error","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-3261840cd540fca9","lease":300000000,"ahead":false}]}', NULL);
INSERT INTO public.jobnet_jobs VALUES ('1a711744a0027c324dfc', 'report', 'error', '{"at":1817064060000000,"detail":"Job post ended error.","inherited":true,"attempts":[]}', NULL);
INSERT INTO public.jobnet_jobs VALUES ('1a7132bbe004b7bbb643', 'post', 'finished', '{"at":1817092860000000,"tried":true,"attempts":[{"id":"0baeb71bf0d15ced1ec095dfee51422c","node":"a","sent_at":1817092800000000,"started_at":1817092800000000,"ended_at":1817092860000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-3261840cd540fca9","lease":300000000,"ahead":false}]}', NULL);
INSERT INTO public.jobnet_jobs VALUES ('1a711744a0027c324df7', 'report', 'error', '{"at":1817064120000000,"tried":true,"attempts":[{"id":"437c075d7c786b61aeed6aee0b13afa0","node":"a","sent_at":1817064060000000,"started_at":1817064060000000,"ended_at":1817064120000000,"state":"error","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-3261840cd540fca9","lease":300000000,"ahead":false}]}', NULL);
INSERT INTO public.jobnet_jobs VALUES ('1a7169aa600784ba75bd', 'post', 'finished', '{"at":1817150460000000,"tried":true,"attempts":[{"id":"b44cd876b05788ef7d587deab1829ee2","node":"a","sent_at":1817150400000000,"started_at":1817150400000000,"ended_at":1817150460000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-3261840cd540fca9","lease":300000000,"ahead":false}]}', NULL);
INSERT INTO public.jobnet_jobs VALUES ('1a712f4cf80771fa27be', 'post', 'finished', '{"at":1817089260000000,"tried":true,"attempts":[{"id":"a0d5677fc3047b6a89a1faeaedcc1edf","node":"a","sent_at":1817089200000000,"started_at":1817089200000000,"ended_at":1817089260000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-3261840cd540fca9","lease":300000000,"ahead":false}]}', NULL);
INSERT INTO public.jobnet_jobs VALUES ('1a712f4cf80771fa27bf', 'post', 'error', '{"at":1817089260000000,"tried":true,"attempts":[{"id":"485388e2b7bc70d1410aef1eea762425","node":"a","sent_at":1817089200000000,"started_at":1817089200000000,"ended_at":1817089260000000,"state":"error","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-3261840cd540fca9","lease":300000000,"ahead":false}]}', NULL);
INSERT INTO public.jobnet_jobs VALUES ('1a71475550022fd15e74', 'post', 'finished', '{"at":1817114460000000,"tried":true,"attempts":[{"id":"4217635f6be4e59195fd6415256d1119","node":"a","sent_at":1817114400000000,"started_at":1817114400000000,"ended_at":1817114460000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-3261840cd540fca9","lease":300000000,"ahead":false}]}', NULL);
INSERT INTO public.jobnet_jobs VALUES ('1a7173f7180750a79f3c', 'report', 'finished', '{"at":1817161320000000,"tried":true,"attempts":[{"id":"15954b1811c60949ab43d32dfc424c56","node":"a","sent_at":1817161260000000,"started_at":1817161260000000,"ended_at":1817161320000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-3261840cd540fca9","lease":300000000,"ahead":false}]}', NULL);
INSERT INTO public.jobnet_jobs VALUES ('1a7173f7180750a79f3c', 'post', 'finished', '{"at":1817161260000000,"tried":true,"attempts":[{"id":"d24342f211bb0022cbbcb390a4f9dd2f","node":"a","sent_at":1817161200000000,"started_at":1817161200000000,"ended_at":1817161260000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-3261840cd540fca9","lease":300000000,"ahead":false}]}', NULL);
INSERT INTO public.jobnet_jobs VALUES ('1a7169aa600784ba75bd', 'report', 'finished', '{"at":1817150520000000,"tried":true,"attempts":[{"id":"ae3778686c1dbe42ad98a3b742717be8","node":"a","sent_at":1817150460000000,"started_at":1817150460000000,"ended_at":1817150520000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-3261840cd540fca9","lease":300000000,"ahead":false}]}', NULL);
INSERT INTO public.jobnet_jobs VALUES ('1a7181b2b80681b6824a', 'post', 'error', '{"at":1817175660000000,"tried":true,"attempts":[{"id":"a0895b0eef58cf86f9f81dcae81704da","node":"a","sent_at":1817175600000000,"started_at":1817175600000000,"ended_at":1817175660000000,"state":"error","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-3261840cd540fca9","lease":300000000,"ahead":false}]}', NULL);
INSERT INTO public.jobnet_jobs VALUES ('1a7181b2b80681b6824b', 'post', 'error', '{"at":1817175660000000,"tried":true,"attempts":[{"id":"258130c21a6fbd2c1a6da656eb9175d9","node":"a","sent_at":1817175600000000,"started_at":1817175600000000,"ended_at":1817175660000000,"state":"error","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-3261840cd540fca9","lease":300000000,"ahead":false}]}', NULL);
INSERT INTO public.jobnet_jobs VALUES ('1a7198039c029c3ed9fc', 'post', 'running', '{"at":1817200200000000,"attempts":[{"id":"befd9346c9c8721906181665ec3214f2","node":"a","sent_at":1817200200000000,"started_at":1817200200000000,"ended_at":null,"state":null,"exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-3261840cd540fca9","lease":300000000,"ahead":false}]}', NULL);
INSERT INTO public.jobnet_jobs VALUES ('1a718521a00013f9763e', 'post', 'error', '{"at":1817179260000000,"tried":true,"attempts":[{"id":"713899f703435d686ffff3f42ef40281","node":"a","sent_at":1817179200000000,"started_at":1817179200000000,"ended_at":1817179260000000,"state":"error","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-3261840cd540fca9","lease":300000000,"ahead":false}]}', NULL);
INSERT INTO public.jobnet_jobs VALUES ('1a71964c2800cdef2cc9', 'post', 'finished', '{"at":1817197260000000,"tried":true,"attempts":[{"id":"d3fb91699b66685606d9faf66a41df13","node":"a","sent_at":1817197200000000,"started_at":1817197200000000,"ended_at":1817197260000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-3261840cd540fca9","lease":300000000,"ahead":false}]}', NULL);
INSERT INTO public.jobnet_jobs VALUES ('1a718bff70078aafaa07', 'post', 'finished', '{"at":1817186460000000,"tried":true,"attempts":[{"id":"f8f7f16953e8ca454d496ad72f4b2c64","node":"a","sent_at":1817186400000000,"started_at":1817186400000000,"ended_at":1817186460000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-3261840cd540fca9","lease":300000000,"ahead":false}]}', NULL);
INSERT INTO public.jobnet_jobs VALUES ('1a718bff70078aafaa08', 'post', 'finished', '{"at":1817186460000000,"tried":true,"attempts":[{"id":"568b7ce1d4c82fa2b57bd6c1774f5759","node":"a","sent_at":1817186400000000,"started_at":1817186400000000,"ended_at":1817186460000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-3261840cd540fca9","lease":300000000,"ahead":false}]}', NULL);
INSERT INTO public.jobnet_jobs VALUES ('1a71984cda02db43198b', 'load', 'nested', '{"at":1817200560000000,"expansion":{"number":1,"width":8,"next":6,"revisits":false,"counts":{"finished":4,"running":2},"queued":0,"unknown":0,"declined":false,"failure":null,"failed_at":null,"too_large":false},"attempts":[{"id":"ef36d5ec86c1d0cb4bd9f40a28eb5e6e","node":null,"sent_at":1817199360000000,"started_at":1817199360000000,"ended_at":null,"state":null,"exit_code":null,"detail":null,"incarnation":"","life":"","lease":0,"ahead":false}]}', NULL);
INSERT INTO public.jobnet_jobs VALUES ('1a71964c280687fc3683', 'input', 'listening', '{"at":1817283600000000,"detail":"Waits for a run of source for 2027-08-02 to succeed.","attempts":[{"id":"57fe2091ad471a6e8951ad8a1e2860e3","node":null,"sent_at":1817197200000000,"started_at":1817197200000000,"ended_at":null,"state":null,"exit_code":null,"detail":null,"incarnation":"","life":"","lease":0,"ahead":false}]}', NULL);
INSERT INTO public.jobnet_jobs VALUES ('1a71964c280687fc3685', 'daily', 'listening', '{"at":1817283600000000,"detail":"Waits for a run of source for 2027-08-02 to succeed.","attempts":[{"id":"ec7572b0f80a94dd8dbd5e1b171d0628","node":null,"sent_at":1817197200000000,"started_at":1817197200000000,"ended_at":null,"state":null,"exit_code":null,"detail":null,"incarnation":"","life":"","lease":0,"ahead":false}]}', NULL);
INSERT INTO public.jobnet_jobs VALUES ('1a71964c280687fc3685', 'monthly', 'finished', '{"at":1817197200000000,"detail":"month-end is not due on 2027-08-02.","tried":true,"attempts":[{"id":"7fa6c1c323a9eac3ca6cd294cc17b8d1","node":null,"sent_at":1817197200000000,"started_at":1817197200000000,"ended_at":1817197200000000,"state":"finished","exit_code":null,"detail":"month-end is not due on 2027-08-02.","incarnation":"","life":"","lease":0,"ahead":false}]}', NULL);
INSERT INTO public.jobnet_jobs VALUES ('1a71964c280687fc3684', 'recent', 'listening', '{"at":1817283600000000,"detail":"Waits for a run of source to succeed, since none did within 6h.","attempts":[{"id":"158c4e46caff70fdf4040224caed05ee","node":null,"sent_at":1817197200000000,"started_at":1817197200000000,"ended_at":null,"state":null,"exit_code":null,"detail":null,"incarnation":"","life":"","lease":0,"ahead":false}]}', NULL);
INSERT INTO public.jobnet_jobs VALUES ('1a71964c280687fc3684', 'older', 'finished', '{"at":1817197200000000,"tried":true,"attempts":[{"id":"8eee5e1e511caca134712dc25d23428c","node":null,"sent_at":1817197200000000,"started_at":1817197200000000,"ended_at":1817197200000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"","life":"","lease":0,"ahead":false}]}', NULL);
INSERT INTO public.jobnet_jobs VALUES ('1a71964c280687fc3682', 'post', 'finished', '{"at":1817197260000000,"tried":true,"attempts":[{"id":"e1d44d0075f00843e2462c59f9284420","node":"a","sent_at":1817197200000000,"started_at":1817197200000000,"ended_at":1817197260000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-3261840cd540fca9","lease":300000000,"ahead":false}]}', NULL);
INSERT INTO public.jobnet_jobs VALUES ('1a71964c280687fc3686', 'prepare', 'finished', '{"at":1817197260000000,"tried":true,"attempts":[{"id":"0298afbdfc5f2444be7f115275256e98","node":"a","sent_at":1817197200000000,"started_at":1817197200000000,"ended_at":1817197260000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-3261840cd540fca9","lease":300000000,"ahead":false}]}', NULL);
INSERT INTO public.jobnet_jobs VALUES ('1a71964c280687fc3686', 'approve', 'held', '{"detail":"It waits for approval.","attempts":[]}', NULL);
INSERT INTO public.jobnet_jobs VALUES ('1a71984cda02db43198b', 'list', 'finished', '{"at":1817199360000000,"tried":true,"attempts":[{"id":"de460c47965e21d7938c85b780b44c84","node":"a","sent_at":1817199300000000,"started_at":1817199300000000,"ended_at":1817199360000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-3261840cd540fca9","lease":300000000,"ahead":false}]}', '{"customers":["a","b","c","d","e","f","g","h"]}');
INSERT INTO public.jobnet_jobs VALUES ('1a7198039c029c3ed9fb', 'post', 'finished', '{"at":1817200200000000,"tried":true,"attempts":[{"id":"42ab4935f4f2bd7de8e70d30b1b0a95f","node":"a","sent_at":1817199000000000,"started_at":1817199000000000,"ended_at":1817200200000000,"state":"finished","exit_code":null,"detail":null,"incarnation":"folder.1.random","life":"0000000000000000000000000000000000000001-0000000000000000000000000000000000000001-3261840cd540fca9","lease":300000000,"ahead":false}]}', NULL);
INSERT INTO public.jobnet_known_files VALUES (4353444520422691793, 'ee60232b2370cadfaae05abb97485094', 'file::/in/*.csv', 'a', NULL);
INSERT INTO public.jobnet_nodes VALUES ('a', 'up', 'folder.1.random', '{"jobnets":40,"jobs":"20"}', 1816840800000000, 2, 3, 0);
INSERT INTO public.jobnet_outcomes VALUES ('default', 'ordered-pruned', 'error', 1, 1816891260000000, 60000000);
INSERT INTO public.jobnet_outcomes VALUES ('default', 'ordered-failed', 'finished', 2, 1816977720000000, 120000000);
INSERT INTO public.jobnet_outcomes VALUES ('default', 'ordered-half-done', 'finished', 2, 1816977720000000, 120000000);
INSERT INTO public.jobnet_outcomes VALUES ('default', 'ordered-paused', 'finished', 2, 1816977720000000, 120000000);
INSERT INTO public.jobnet_outcomes VALUES ('default', 'ordered-unknown', 'finished', 2, 1816977720000000, 120000000);
INSERT INTO public.jobnet_outcomes VALUES ('default', 'opening', 'finished', 1, 1817002860000000, 60000000);
INSERT INTO public.jobnet_outcomes VALUES ('default', 'month-end', 'finished', 1, 1817006460000000, 60000000);
INSERT INTO public.jobnet_outcomes VALUES ('default', 'files', 'finished', 1, 1817028060000000, 60000000);
INSERT INTO public.jobnet_outcomes VALUES ('default', 'once', 'finished', 2, 1817028120000000, 120000000);
INSERT INTO public.jobnet_outcomes VALUES ('default', 'once-locked', 'finished', 2, 1817028120000000, 120000000);
INSERT INTO public.jobnet_outcomes VALUES ('default', 'once', 'error', 6, 1817028360000000, 60000000);
INSERT INTO public.jobnet_outcomes VALUES ('default', 'once-locked', 'error', 6, 1817028360000000, 60000000);
INSERT INTO public.jobnet_outcomes VALUES ('default', 'overridden', 'skipped', 1, 1817056800000000, NULL);
INSERT INTO public.jobnet_outcomes VALUES ('default', 'ordered-failed', 'error', 1, 1817064060000000, 60000000);
INSERT INTO public.jobnet_outcomes VALUES ('default', 'ordered-locked', 'error', 2, 1817064060000000, 60000000);
INSERT INTO public.jobnet_outcomes VALUES ('default', 'ordered-unknown', 'error', 1, 1817064060000000, 60000000);
INSERT INTO public.jobnet_outcomes VALUES ('default', 'ordered-waived', 'error', 2, 1817064060000000, 60000000);
INSERT INTO public.jobnet_outcomes VALUES ('default', 'ordered-half-done', 'error', 1, 1817064120000000, 120000000);
INSERT INTO public.jobnet_outcomes VALUES ('default', 'closing', 'finished', 2, 1817089260000000, 60000000);
INSERT INTO public.jobnet_outcomes VALUES ('default', 'source', 'finished', 3, 1817092860000000, 60000000);
INSERT INTO public.jobnet_outcomes VALUES ('default', 'ordered-locked', 'finished', 5, 1817150460000000, 60000000);
INSERT INTO public.jobnet_outcomes VALUES ('default', 'ordered-waived', 'finished', 2, 1817150520000000, 120000000);
INSERT INTO public.jobnet_outcomes VALUES ('default', 'overridden', 'finished', 1, 1817161320000000, 120000000);
INSERT INTO public.jobnet_outcomes VALUES ('default', 'closing', 'error', 1, 1817175660000000, 60000000);
INSERT INTO public.jobnet_outcomes VALUES ('default', 'opening', 'error', 2, 1817175660000000, 60000000);
INSERT INTO public.jobnet_outcomes VALUES ('default', 'source', 'error', 1, 1817179260000000, 60000000);
INSERT INTO public.jobnet_outcomes VALUES ('default', 'scheduled', 'finished', 3, 1817186460000000, 60000000);
INSERT INTO public.jobnet_outcomes VALUES ('default', 'once-twice-a-day', 'finished', 1, 1817197260000000, 60000000);
INSERT INTO public.jobnet_outcomes VALUES ('default', 'any-locked', 'finished', 1, 1817197260000000, 60000000);
INSERT INTO public.jobnet_outcomes VALUES ('default', 'backfilled', 'finished', 1, 1817200200000000, 1200000000);
INSERT INTO public.jobnet_overrides VALUES ('1a70f4ef90053d985a68', 'default', 'overridden', '2027-07-31', NULL, '{"effect":"skip","trigger":null,"at":null,"who":"operator","given_at":1817028000000000,"comment":"Bank strike","job":null,"lock":"*","to":null,"firings":[],"made":false,"cleared":false}');
INSERT INTO public.jobnet_overrides VALUES ('1a70f4ef90053d985a69', 'default', 'overridden', '2027-08-01', NULL, '{"effect":"move","trigger":null,"at":null,"who":"operator","given_at":1817028000000000,"comment":null,"job":null,"lock":"*","to":1817161200000000,"firings":[[1817143200000000,"night"]],"made":true,"cleared":false}');
INSERT INTO public.jobnet_overrides VALUES ('1a71964c280687fc3679', 'default', 'overridden', '2027-08-02', 1817229600000000, '{"effect":"skip","trigger":null,"at":null,"who":"operator","given_at":1817197200000000,"comment":null,"job":null,"lock":"*","to":null,"firings":[],"made":false,"cleared":false}');
INSERT INTO public.jobnet_overrides VALUES ('1a71964c280687fc367a', 'default', 'overridden', '2027-08-03', 1817334000000000, '{"effect":"move","trigger":null,"at":null,"who":"operator","given_at":1817197200000000,"comment":null,"job":null,"lock":"*","to":1817334000000000,"firings":[[1817316000000000,"night"]],"made":false,"cleared":false}');
INSERT INTO public.jobnet_overrides VALUES ('1a71964c280687fc367b', 'default', 'overridden', '2027-08-04', NULL, '{"effect":"hold","trigger":null,"at":null,"who":"operator","given_at":1817197200000000,"comment":null,"job":"report","lock":"*","to":null,"firings":[],"made":false,"cleared":false}');
INSERT INTO public.jobnet_overrides VALUES ('1a71964c280687fc367c', 'default', 'overridden', '2027-08-05', NULL, '{"effect":"bypass","trigger":null,"at":null,"who":"operator","given_at":1817197200000000,"comment":null,"job":"post","lock":"*","to":null,"firings":[],"made":false,"cleared":false}');
INSERT INTO public.jobnet_runs VALUES ('1a70c4dee005a3d37e09', 'default', 'ordered-pruned', 4353444520422691768, 1816977600000000, '2027-07-30', NULL, 'night', 4353444520422691769, 'firing:night:1816977600000000', 'waiting', NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, false, false, NULL, 1, NULL, NULL, 'firing', false, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, false, NULL, NULL);
INSERT INTO public.jobnet_runs VALUES ('1a70c4dee005a3d37e06', 'default', 'ordered-locked', 4353444520422691774, 1816977600000000, '2027-07-30', NULL, 'a', 4353444520422691775, 'firing:a:1816977600000000', 'error', NULL, NULL, NULL, NULL, 1816977600000000, 1816977660000000, 'a', false, false, false, false, NULL, 1, NULL, NULL, 'firing', false, false, NULL, NULL, NULL, 'customer=a', NULL, NULL, NULL, NULL, false, false, false, NULL, 'post');
INSERT INTO public.jobnet_runs VALUES ('1a70c4dee005a3d37e07', 'default', 'ordered-locked', 4353444520422691774, 1816977600000000, '2027-07-30', NULL, 'b', 4353444520422691776, 'firing:b:1816977600000000', 'finished', NULL, NULL, NULL, NULL, 1816977600000000, 1816977660000000, 'a', false, false, false, false, NULL, 1, NULL, NULL, 'firing', false, true, NULL, NULL, NULL, 'customer=b', NULL, NULL, NULL, NULL, false, false, false, NULL, NULL);
INSERT INTO public.jobnet_runs VALUES ('1a70c4dee005a3d37e04', 'default', 'ordered-failed', 4353444520422691762, 1816977600000000, '2027-07-30', NULL, 'night', 4353444520422691763, 'firing:night:1816977600000000', 'finished', NULL, NULL, NULL, NULL, 1816977600000000, 1816977720000000, 'a', false, false, false, false, NULL, 1, NULL, NULL, 'firing', false, true, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, false, NULL, NULL);
INSERT INTO public.jobnet_runs VALUES ('1a70c4dee005a3d37e05', 'default', 'ordered-half-done', 4353444520422691764, 1816977600000000, '2027-07-30', NULL, 'night', 4353444520422691765, 'firing:night:1816977600000000', 'finished', NULL, NULL, NULL, NULL, 1816977600000000, 1816977720000000, 'a', false, false, false, false, NULL, 1, NULL, NULL, 'firing', false, true, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, false, NULL, NULL);
INSERT INTO public.jobnet_runs VALUES ('1a70c4dee005a3d37e08', 'default', 'ordered-paused', 4353444520422691772, 1816977600000000, '2027-07-30', NULL, 'night', 4353444520422691773, 'firing:night:1816977600000000', 'finished', NULL, NULL, NULL, NULL, 1816977600000000, 1816977720000000, 'a', false, false, false, false, NULL, 1, NULL, NULL, 'firing', false, true, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, false, NULL, NULL);
INSERT INTO public.jobnet_runs VALUES ('1a70c4dee005a3d37e0a', 'default', 'ordered-unknown', 4353444520422691766, 1816977600000000, '2027-07-30', NULL, 'night', 4353444520422691767, 'firing:night:1816977600000000', 'finished', NULL, NULL, NULL, NULL, 1816977600000000, 1816977720000000, 'a', false, false, false, false, NULL, 1, NULL, NULL, 'firing', false, true, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, false, NULL, NULL);
INSERT INTO public.jobnet_runs VALUES ('1a70c4dee005a3d37e0b', 'default', 'ordered-waived', 4353444520422691770, 1816977600000000, '2027-07-30', NULL, 'night', 4353444520422691771, 'firing:night:1816977600000000', 'finished', NULL, NULL, NULL, NULL, 1816977600000000, 1816977720000000, 'a', false, false, false, false, NULL, 1, NULL, NULL, 'firing', false, true, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, false, NULL, NULL);
INSERT INTO public.jobnet_runs VALUES ('1a70dce738007ac6f1ed', 'default', 'closing', 4353444520422691798, 1817002800000000, '2027-07-31', NULL, 'dawn', 4353444520422691799, 'firing:dawn:1817002800000000', 'finished', NULL, NULL, NULL, NULL, 1817002800000000, 1817002860000000, 'a', false, false, false, false, NULL, 1, NULL, NULL, 'firing', false, true, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, false, NULL, NULL);
INSERT INTO public.jobnet_runs VALUES ('1a70dce738007ac6f1ee', 'default', 'opening', 4353444520422691796, 1817002800000000, '2027-07-31', NULL, 'dawn', 4353444520422691797, 'firing:dawn:1817002800000000', 'finished', NULL, NULL, NULL, NULL, 1817002800000000, 1817002860000000, 'a', false, false, false, false, NULL, 1, NULL, NULL, 'firing', false, true, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, false, NULL, NULL);
INSERT INTO public.jobnet_runs VALUES ('1a70e056200516e054e0', 'default', 'month-end', 4353444520422691779, 1817006400000000, '2027-07-31', NULL, 'last', 4353444520422691780, 'firing:last:1817006400000000', 'finished', NULL, NULL, NULL, NULL, 1817006400000000, 1817006460000000, 'a', false, false, false, false, NULL, 1, NULL, NULL, 'firing', false, true, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, false, NULL, NULL);
INSERT INTO public.jobnet_runs VALUES ('1a70e056200516e054e1', 'default', 'source', 4353444520422691777, 1817006400000000, '2027-07-31', NULL, 'morning', 4353444520422691778, 'firing:morning:1817006400000000', 'finished', NULL, NULL, NULL, NULL, 1817006400000000, 1817006460000000, 'a', false, false, false, false, NULL, 1, NULL, NULL, 'firing', false, true, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, false, NULL, NULL);
INSERT INTO public.jobnet_runs VALUES ('1a70f4ef900381db12c3', 'default', 'files', 4353444520422691792, 1817028000000000, '2027-07-31', '{"file":"/in/old.csv"}', 'arrival', 4353444520422691793, 'trigger:4353444520422691793:set-1', 'finished', NULL, NULL, NULL, NULL, 1817028000000000, 1817028060000000, 'a', false, false, false, false, NULL, 1, NULL, NULL, 'firing', false, true, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, false, NULL, NULL);
INSERT INTO public.jobnet_runs VALUES ('1a70f4ef90053d985a60', 'default', 'once', 4353444520422691757, 1817028000000000, '2027-07-20', NULL, NULL, NULL, NULL, 'finished', NULL, NULL, NULL, NULL, 1817028000000000, 1817028120000000, 'a', false, false, false, false, NULL, 1, NULL, 'operator', 'submission', false, true, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, false, NULL, NULL);
INSERT INTO public.jobnet_runs VALUES ('1a71964c280687fc3680', 'default', 'delayed', 4353444520422691791, 1817215200000000, '2027-08-02', '{"n":"debounced"}', NULL, NULL, NULL, 'new', 'not_due', 'It is delayed until 2027-08-02 16:00:00 CEST.', 1817215200000000, NULL, NULL, NULL, NULL, false, false, false, false, NULL, 1, NULL, 'operator', 'submission', false, false, NULL, NULL, NULL, NULL, 'burst', NULL, NULL, NULL, false, false, false, NULL, NULL);
INSERT INTO public.jobnet_runs VALUES ('1a71964c280687fc3684', 'default', 'follower-within', 4353444520422691782, 1817197200000000, '2027-08-02', NULL, NULL, NULL, NULL, 'running', NULL, NULL, NULL, NULL, 1817197200000000, NULL, NULL, false, false, false, false, NULL, 1, NULL, 'operator', 'submission', false, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, false, NULL, NULL);
INSERT INTO public.jobnet_runs VALUES ('1a71964c280687fc3682', 'default', 'any-locked', 4353444520422691761, 1817197200000000, '2027-08-02', NULL, NULL, NULL, NULL, 'finished', NULL, NULL, NULL, NULL, 1817197200000000, 1817197260000000, 'a', false, false, false, false, NULL, 1, NULL, 'operator', 'submission', false, true, NULL, NULL, NULL, 'customer=a', NULL, NULL, NULL, NULL, false, false, false, NULL, NULL);
INSERT INTO public.jobnet_runs VALUES ('1a71964c280687fc3686', 'default', 'held', 4353444520422691803, 1817197200000000, '2027-08-02', NULL, NULL, NULL, NULL, 'held', NULL, NULL, NULL, NULL, 1817197200000000, NULL, 'a', false, false, false, false, NULL, 1, NULL, 'operator', 'submission', false, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, true, NULL, NULL);
INSERT INTO public.jobnet_runs VALUES ('1a71984cda02db43198b', 'default', 'fanned', 4353444520422691802, 1817199300000000, '2027-08-02', NULL, NULL, NULL, NULL, 'running', NULL, NULL, NULL, NULL, 1817199300000000, NULL, 'a', true, false, false, false, NULL, 1, NULL, 'operator', 'submission', false, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, false, NULL, NULL);
INSERT INTO public.jobnet_runs VALUES ('1a70f4ef90053d985a64', 'default', 'once-locked', 4353444520422691758, 1817028000000000, '2027-07-20', NULL, NULL, NULL, NULL, 'finished', NULL, NULL, NULL, NULL, 1817028000000000, 1817028120000000, 'a', false, false, false, false, NULL, 1, NULL, 'operator', 'submission', false, true, NULL, NULL, NULL, 'customer=a', NULL, NULL, NULL, NULL, false, false, false, NULL, NULL);
INSERT INTO public.jobnet_runs VALUES ('1a70f4ef90053d985a61', 'default', 'once', 4353444520422691757, 1817028000000000, '2027-07-21', NULL, NULL, NULL, NULL, 'error', NULL, NULL, NULL, NULL, 1817028120000000, 1817028180000000, 'a', false, false, false, false, NULL, 1, 'overlap', 'operator', 'submission', false, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, false, NULL, 'post');
INSERT INTO public.jobnet_runs VALUES ('1a70f4ef90053d985a65', 'default', 'once-locked', 4353444520422691758, 1817028000000000, '2027-07-21', NULL, NULL, NULL, NULL, 'error', NULL, NULL, NULL, NULL, 1817028120000000, 1817028180000000, 'a', false, false, false, false, NULL, 1, 'overlap', 'operator', 'submission', false, false, NULL, NULL, NULL, 'customer=a', NULL, NULL, NULL, NULL, false, false, false, NULL, 'post');
INSERT INTO public.jobnet_runs VALUES ('1a70f4ef90053d985a62', 'default', 'once', 4353444520422691757, 1817028000000000, '2027-07-22', NULL, NULL, NULL, NULL, 'error', NULL, NULL, NULL, NULL, 1817028180000000, 1817028300000000, 'a', false, false, false, false, NULL, 1, 'overlap', 'operator', 'submission', false, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, false, NULL, 'report');
INSERT INTO public.jobnet_runs VALUES ('1a70f4ef90053d985a66', 'default', 'once-locked', 4353444520422691758, 1817028000000000, '2027-07-22', NULL, NULL, NULL, NULL, 'error', NULL, NULL, NULL, NULL, 1817028180000000, 1817028300000000, 'a', false, false, false, false, NULL, 1, 'overlap', 'operator', 'submission', false, false, NULL, NULL, NULL, 'customer=a', NULL, NULL, NULL, NULL, false, false, false, NULL, 'report');
INSERT INTO public.jobnet_runs VALUES ('1a70f4ef90053d985a63', 'default', 'once', 4353444520422691757, 1817028000000000, '2027-07-23', NULL, NULL, NULL, NULL, 'error', NULL, NULL, NULL, NULL, 1817028300000000, 1817028360000000, 'a', false, false, false, false, NULL, 1, 'overlap', 'operator', 'submission', false, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, false, NULL, 'post');
INSERT INTO public.jobnet_runs VALUES ('1a70f4ef90053d985a67', 'default', 'once-locked', 4353444520422691758, 1817028000000000, '2027-07-23', NULL, NULL, NULL, NULL, 'error', NULL, NULL, NULL, NULL, 1817028300000000, 1817028360000000, 'a', false, false, false, false, NULL, 1, 'overlap', 'operator', 'submission', false, false, NULL, NULL, NULL, 'customer=a', NULL, NULL, NULL, NULL, false, false, false, NULL, 'post');
INSERT INTO public.jobnet_runs VALUES ('1a711066d00549f89944', 'default', 'overridden', 4353444520422691786, 1817056800000000, '2027-07-31', NULL, 'night', 4353444520422691787, 'firing:night:1817056800000000', 'skipped', 'operator', 'Skipped by operator (Bank strike).', NULL, NULL, NULL, 1817056800000000, NULL, false, false, false, false, NULL, 1, NULL, NULL, 'firing', false, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, false, NULL, NULL);
INSERT INTO public.jobnet_runs VALUES ('1a711744a0027c324dfa', 'default', 'ordered-pruned', 4353444520422691768, 1817064000000000, '2027-07-31', NULL, 'night', 4353444520422691769, 'firing:night:1817064000000000', 'waiting', NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, false, false, NULL, 1, NULL, NULL, 'firing', false, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, false, NULL, NULL);
INSERT INTO public.jobnet_runs VALUES ('1a711744a0027c324df6', 'default', 'ordered-failed', 4353444520422691762, 1817064000000000, '2027-07-31', NULL, 'night', 4353444520422691763, 'firing:night:1817064000000000', 'error', NULL, NULL, NULL, NULL, 1817064000000000, 1817064060000000, 'a', false, false, false, false, NULL, 1, NULL, NULL, 'firing', false, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, false, NULL, 'post');
INSERT INTO public.jobnet_runs VALUES ('1a711744a0027c324df8', 'default', 'ordered-locked', 4353444520422691774, 1817064000000000, '2027-07-31', NULL, 'a', 4353444520422691775, 'firing:a:1817064000000000', 'error', NULL, NULL, NULL, NULL, 1817064000000000, 1817064060000000, 'a', false, false, false, false, NULL, 1, NULL, NULL, 'firing', false, false, NULL, NULL, NULL, 'customer=a', NULL, NULL, NULL, NULL, false, false, false, NULL, 'post');
INSERT INTO public.jobnet_runs VALUES ('1a711744a0027c324df9', 'default', 'ordered-locked', 4353444520422691774, 1817064000000000, '2027-07-31', NULL, 'b', 4353444520422691776, 'firing:b:1817064000000000', 'finished', NULL, NULL, NULL, NULL, 1817064000000000, 1817064060000000, 'a', false, false, false, false, NULL, 1, NULL, NULL, 'firing', false, true, NULL, NULL, NULL, 'customer=b', NULL, NULL, NULL, NULL, false, false, false, NULL, NULL);
INSERT INTO public.jobnet_runs VALUES ('1a711744a0027c324dfb', 'default', 'ordered-unknown', 4353444520422691766, 1817064000000000, '2027-07-31', NULL, 'night', 4353444520422691767, 'firing:night:1817064000000000', 'error', NULL, NULL, NULL, NULL, 1817064000000000, 1817064060000000, 'a', false, false, false, false, NULL, 1, NULL, NULL, 'firing', false, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, false, NULL, 'post');
INSERT INTO public.jobnet_runs VALUES ('1a711744a0027c324dfc', 'default', 'ordered-waived', 4353444520422691770, 1817064000000000, '2027-07-31', NULL, 'night', 4353444520422691771, 'firing:night:1817064000000000', 'error', NULL, NULL, NULL, NULL, 1817064000000000, 1817064060000000, 'a', false, false, false, false, NULL, 1, NULL, NULL, 'firing', false, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, false, NULL, 'post');
INSERT INTO public.jobnet_runs VALUES ('1a711744a0027c324df7', 'default', 'ordered-half-done', 4353444520422691764, 1817064000000000, '2027-07-31', NULL, 'night', 4353444520422691765, 'firing:night:1817064000000000', 'error', NULL, NULL, NULL, NULL, 1817064000000000, 1817064120000000, 'a', false, false, false, false, NULL, 1, NULL, NULL, 'firing', false, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, false, NULL, 'report');
INSERT INTO public.jobnet_runs VALUES ('1a712f4cf80771fa27be', 'default', 'closing', 4353444520422691798, 1817089200000000, '2027-08-01', NULL, 'dawn', 4353444520422691799, 'firing:dawn:1817089200000000', 'finished', NULL, NULL, NULL, NULL, 1817089200000000, 1817089260000000, 'a', false, false, false, false, NULL, 1, NULL, NULL, 'firing', false, true, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, false, NULL, NULL);
INSERT INTO public.jobnet_runs VALUES ('1a712f4cf80771fa27bf', 'default', 'opening', 4353444520422691796, 1817089200000000, '2027-08-01', NULL, 'dawn', 4353444520422691797, 'firing:dawn:1817089200000000', 'error', NULL, NULL, NULL, NULL, 1817089200000000, 1817089260000000, 'a', false, false, false, false, NULL, 1, NULL, NULL, 'firing', false, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, false, NULL, 'post');
INSERT INTO public.jobnet_runs VALUES ('1a7132bbe004b7bbb643', 'default', 'source', 4353444520422691777, 1817092800000000, '2027-08-01', NULL, 'morning', 4353444520422691778, 'firing:morning:1817092800000000', 'finished', NULL, NULL, NULL, NULL, 1817092800000000, 1817092860000000, 'a', false, false, false, false, NULL, 1, NULL, NULL, 'firing', false, true, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, false, NULL, NULL);
INSERT INTO public.jobnet_runs VALUES ('1a71475550022fd15e74', 'default', 'scheduled', 4353444520422691790, 1817114400000000, '2027-08-01', NULL, 'twice', 2146980815606406288, 'firing:twice:1817114400000000', 'finished', NULL, NULL, NULL, NULL, 1817114400000000, 1817114460000000, 'a', false, false, false, false, NULL, 1, NULL, NULL, 'firing', false, true, NULL, NULL, NULL, 'customer=c', NULL, NULL, '{"every":"20h","count":2,"params":{"customer":"c"},"timezone":"Europe/Paris"}', NULL, false, false, false, NULL, NULL);
INSERT INTO public.jobnet_runs VALUES ('1a7169aa600784ba75b6', 'default', 'ordered-failed', 4353444520422691762, 1817150400000000, '2027-08-01', NULL, 'night', 4353444520422691763, 'firing:night:1817150400000000', 'waiting', NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, false, false, NULL, 1, NULL, NULL, 'firing', false, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, false, NULL, NULL);
INSERT INTO public.jobnet_runs VALUES ('1a7169aa600784ba75b7', 'default', 'ordered-half-done', 4353444520422691764, 1817150400000000, '2027-08-01', NULL, 'night', 4353444520422691765, 'firing:night:1817150400000000', 'waiting', NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, false, false, NULL, 1, NULL, NULL, 'firing', false, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, false, NULL, NULL);
INSERT INTO public.jobnet_runs VALUES ('1a7169aa600784ba75b8', 'default', 'ordered-locked', 4353444520422691774, 1817150400000000, '2027-08-01', NULL, 'a', 4353444520422691775, 'firing:a:1817150400000000', 'waiting', NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, false, false, NULL, 1, NULL, NULL, 'firing', false, false, NULL, NULL, NULL, 'customer=a', NULL, NULL, NULL, NULL, false, false, false, NULL, NULL);
INSERT INTO public.jobnet_runs VALUES ('1a7169aa600784ba75ba', 'default', 'ordered-paused', 4353444520422691772, 1817150400000000, '2027-08-01', NULL, 'night', 4353444520422691773, 'firing:night:1817150400000000', 'waiting', NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, false, false, NULL, 1, NULL, NULL, 'firing', false, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, false, NULL, NULL);
INSERT INTO public.jobnet_runs VALUES ('1a7169aa600784ba75bb', 'default', 'ordered-pruned', 4353444520422691768, 1817150400000000, '2027-08-01', NULL, 'night', 4353444520422691769, 'firing:night:1817150400000000', 'waiting', NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, false, false, NULL, 1, NULL, NULL, 'firing', false, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, false, NULL, NULL);
INSERT INTO public.jobnet_runs VALUES ('1a7169aa600784ba75bc', 'default', 'ordered-unknown', 4353444520422691766, 1817150400000000, '2027-08-01', NULL, 'night', 4353444520422691767, 'firing:night:1817150400000000', 'waiting', NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, false, false, NULL, 1, NULL, NULL, 'firing', false, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, false, NULL, NULL);
INSERT INTO public.jobnet_runs VALUES ('1a7169aa600784ba75b9', 'default', 'ordered-locked', 4353444520422691774, 1817150400000000, '2027-08-01', NULL, 'b', 4353444520422691776, 'firing:b:1817150400000000', 'finished', NULL, NULL, NULL, NULL, 1817150400000000, 1817150460000000, 'a', false, false, false, false, NULL, 1, NULL, NULL, 'firing', false, true, NULL, NULL, NULL, 'customer=b', NULL, NULL, NULL, NULL, false, false, false, NULL, NULL);
INSERT INTO public.jobnet_runs VALUES ('1a7169aa600784ba75bd', 'default', 'ordered-waived', 4353444520422691770, 1817150400000000, '2027-08-01', NULL, 'night', 4353444520422691771, 'firing:night:1817150400000000', 'finished', NULL, NULL, NULL, NULL, 1817150400000000, 1817150520000000, 'a', false, false, false, false, NULL, 1, NULL, NULL, 'firing', false, true, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, false, NULL, NULL);
INSERT INTO public.jobnet_runs VALUES ('1a7173f7180750a79f3c', 'default', 'overridden', 4353444520422691786, 1817161200000000, '2027-08-01', NULL, 'night', 4353444520422691787, 'firing:night:1817143200000000', 'finished', NULL, NULL, 1817161200000000, NULL, 1817161200000000, 1817161320000000, 'a', false, false, false, false, NULL, 1, NULL, NULL, 'firing', false, true, NULL, NULL, NULL, NULL, NULL, 1817143200000000, NULL, NULL, false, false, false, NULL, NULL);
INSERT INTO public.jobnet_runs VALUES ('1a7181b2b80681b6824a', 'default', 'closing', 4353444520422691798, 1817175600000000, '2027-08-02', NULL, 'dawn', 4353444520422691799, 'firing:dawn:1817175600000000', 'error', NULL, NULL, NULL, NULL, 1817175600000000, 1817175660000000, 'a', false, false, false, false, NULL, 1, NULL, NULL, 'firing', false, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, false, NULL, 'post');
INSERT INTO public.jobnet_runs VALUES ('1a7181b2b80681b6824b', 'default', 'opening', 4353444520422691796, 1817175600000000, '2027-08-02', NULL, 'dawn', 4353444520422691797, 'firing:dawn:1817175600000000', 'error', NULL, NULL, NULL, NULL, 1817175600000000, 1817175660000000, 'a', false, false, false, false, NULL, 1, NULL, NULL, 'firing', false, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, false, NULL, 'post');
INSERT INTO public.jobnet_runs VALUES ('1a718521a00013f9763e', 'default', 'source', 4353444520422691777, 1817179200000000, '2027-08-02', NULL, 'morning', 4353444520422691778, 'firing:morning:1817179200000000', 'error', NULL, NULL, NULL, NULL, 1817179200000000, 1817179260000000, 'a', false, false, false, false, NULL, 1, NULL, NULL, 'firing', false, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, false, NULL, 'post');
INSERT INTO public.jobnet_runs VALUES ('1a718bff70078aafaa07', 'default', 'scheduled', 4353444520422691790, 1817186400000000, '2027-08-02', NULL, 'a', 4585899175260097616, 'firing:a:1817186400000000', 'finished', NULL, NULL, NULL, NULL, 1817186400000000, 1817186460000000, 'a', false, false, false, false, NULL, 1, NULL, NULL, 'firing', false, true, NULL, NULL, NULL, 'customer=a', NULL, NULL, '{"cron":"0 7 * * *","timezone":"Europe/London","params":{"customer":"a"}}', NULL, false, false, false, NULL, NULL);
INSERT INTO public.jobnet_runs VALUES ('1a718bff70078aafaa08', 'default', 'scheduled', 4353444520422691790, 1817186400000000, '2027-08-02', NULL, 'twice', 2146980815606406288, 'firing:twice:1817186400000000', 'finished', NULL, NULL, NULL, NULL, 1817186400000000, 1817186460000000, 'a', false, false, false, false, NULL, 1, NULL, NULL, 'firing', false, true, NULL, NULL, NULL, 'customer=c', NULL, NULL, '{"every":"20h","count":2,"params":{"customer":"c"},"timezone":"Europe/Paris"}', NULL, false, false, false, NULL, NULL);
INSERT INTO public.jobnet_runs VALUES ('1a71964c280687fc367f', 'default', 'delayed', 4353444520422691791, 1817211600000000, '2027-08-02', '{"n":"plain"}', NULL, NULL, NULL, 'new', 'not_due', 'It is delayed until 2027-08-02 15:00:00 CEST.', 1817211600000000, NULL, NULL, NULL, NULL, false, false, false, false, NULL, 1, NULL, 'operator', 'submission', false, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, false, NULL, NULL);
INSERT INTO public.jobnet_runs VALUES ('1a71964c280687fc3681', 'default', 'once', 4353444520422691757, 1817211600000000, '2027-07-25', NULL, NULL, NULL, NULL, 'new', 'not_due', 'It is delayed until 2027-08-02 15:00:00 CEST.', 1817211600000000, NULL, NULL, NULL, NULL, false, false, false, false, NULL, 1, NULL, 'operator', 'submission', false, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, false, NULL, NULL);
INSERT INTO public.jobnet_runs VALUES ('1a71964c280687fc3683', 'default', 'follower', 4353444520422691781, 1817197200000000, '2027-08-02', NULL, NULL, NULL, NULL, 'running', NULL, NULL, NULL, NULL, 1817197200000000, NULL, NULL, false, false, false, false, NULL, 1, NULL, 'operator', 'submission', false, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, false, NULL, NULL);
INSERT INTO public.jobnet_runs VALUES ('1a71964c280687fc3685', 'default', 'follower-if-due', 4353444520422691783, 1817197200000000, '2027-08-02', NULL, NULL, NULL, NULL, 'running', NULL, NULL, NULL, NULL, 1817197200000000, NULL, NULL, false, false, false, false, NULL, 1, NULL, 'operator', 'submission', false, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, false, NULL, NULL);
INSERT INTO public.jobnet_runs VALUES ('1a71964c2800cdef2cc9', 'default', 'once-twice-a-day', 4353444520422691759, 1817197200000000, '2027-08-02', NULL, 'tries', 4353444520422691760, 'firing:tries:1817197200000000', 'finished', NULL, NULL, NULL, NULL, 1817197200000000, 1817197260000000, 'a', false, false, false, false, NULL, 1, NULL, NULL, 'firing', false, true, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, false, NULL, NULL);
INSERT INTO public.jobnet_runs VALUES ('1a7198039c029c3ed9fd', 'default', 'backfilled', 4353444520422691800, 1816660800000000, '2027-07-27', NULL, 'daily', NULL, 'firing:daily:1816660800000000', 'waiting', NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, false, false, false, NULL, 1, NULL, 'operator', 'backfill', false, false, '1a7198039c029c3ed9fa', 1, NULL, NULL, NULL, NULL, NULL, NULL, false, false, false, NULL, NULL);
INSERT INTO public.jobnet_runs VALUES ('1a7198039c029c3ed9fb', 'default', 'backfilled', 4353444520422691800, 1816488000000000, '2027-07-25', NULL, 'daily', NULL, 'firing:daily:1816488000000000', 'finished', NULL, NULL, NULL, NULL, 1817199000000000, 1817200200000000, 'a', false, false, false, false, NULL, 1, NULL, 'operator', 'backfill', false, true, '1a7198039c029c3ed9fa', 1, NULL, NULL, NULL, NULL, NULL, NULL, false, false, false, NULL, NULL);
INSERT INTO public.jobnet_runs VALUES ('1a7198039c029c3ed9fc', 'default', 'backfilled', 4353444520422691800, 1816574400000000, '2027-07-26', NULL, 'daily', NULL, 'firing:daily:1816574400000000', 'running', NULL, NULL, NULL, NULL, 1817200200000000, NULL, 'a', true, false, false, false, NULL, 1, 'overlap', 'operator', 'backfill', false, false, '1a7198039c029c3ed9fa', 1, NULL, NULL, NULL, NULL, NULL, NULL, false, false, false, NULL, NULL);
INSERT INTO public.jobnet_schema VALUES ('0002');
INSERT INTO public.jobnet_sessions VALUES ('6f5ca49c03b66bce6b0dff47454e92998e131ea295a19763ba9d98cc3d5e2f4b', 'admin-6', 1819792800000000);
INSERT INTO public.jobnet_subscriptions VALUES (4353444520422691793, 'file::/in/*.csv', 'default', NULL);
INSERT INTO public.jobnet_tenants VALUES ('default', 1, NULL, '{}', false);
INSERT INTO public.jobnet_tokens VALUES ('admin-6', '9387cdaa50dcfb474ddb0d716a44fe721da328a0288819e3ab7c13cd38891032', 'admin', 'default', 'admin', 1817200800000000, NULL);
INSERT INTO public.jobnet_triggers VALUES (4353444520422691789, 'default', 'maintained', 'evening', '93868e3159c54494', NULL, 1816840800000000, 1817222400000000, 1817222400000000, NULL, 0, 0, NULL, NULL, NULL, false, 0, NULL);
INSERT INTO public.jobnet_triggers VALUES (4353444520422691801, 'default', 'backfilled', 'daily', 'f27bc9e58de8643b', NULL, 1816840800000000, NULL, NULL, NULL, 0, 0, NULL, NULL, NULL, false, 0, NULL);
INSERT INTO public.jobnet_triggers VALUES (4353444520422691795, 'default', 'paused', 'daily', '92339df81e204a8e', NULL, 1816840800000000, NULL, NULL, NULL, 0, 2, NULL, NULL, '[[1816840800000000,null]]', false, 0, NULL);
INSERT INTO public.jobnet_triggers VALUES (4353444520422691780, 'default', 'month-end', 'last', '3f3411ad7db5e62f', NULL, 1816840800000000, 1819684800000000, 1819684800000000, 1817006400000000, 0, 0, NULL, NULL, NULL, false, 0, NULL);
INSERT INTO public.jobnet_triggers VALUES (4353444520422691793, 'default', 'files', 'arrival', '92a6a1376147771b', NULL, 1816840800000000, NULL, NULL, NULL, 1, 0, NULL, NULL, NULL, false, 0, NULL);
INSERT INTO public.jobnet_triggers VALUES (3439730408254044569, 'default', 'scheduled', 'b', '3a9a533bc39abce9', NULL, 1817114400000000, NULL, NULL, NULL, 0, 1, NULL, '{"cron":"0 7 * * *","timezone":"Europe/London","params":{"customer":"b"}}', '[[1817114400000000,null]]', false, 0, NULL);
INSERT INTO public.jobnet_triggers VALUES (4353444520422691787, 'default', 'overridden', 'night', '33b9337f89de12d8', NULL, 1816840800000000, 1817229600000000, 1817229600000000, 1817143200000000, 0, 0, NULL, NULL, NULL, false, 0, NULL);
INSERT INTO public.jobnet_triggers VALUES (4353444520422691763, 'default', 'ordered-failed', 'night', '2369183e67466009', NULL, 1816840800000000, 1817236800000000, 1817236800000000, 1817150400000000, 0, 0, NULL, NULL, NULL, false, 0, NULL);
INSERT INTO public.jobnet_triggers VALUES (4353444520422691765, 'default', 'ordered-half-done', 'night', '2369183e67466009', NULL, 1816840800000000, 1817236800000000, 1817236800000000, 1817150400000000, 0, 0, NULL, NULL, NULL, false, 0, NULL);
INSERT INTO public.jobnet_triggers VALUES (4353444520422691775, 'default', 'ordered-locked', 'a', '2369183e67466009', NULL, 1816840800000000, 1817236800000000, 1817236800000000, 1817150400000000, 0, 0, NULL, NULL, NULL, false, 0, NULL);
INSERT INTO public.jobnet_triggers VALUES (4353444520422691776, 'default', 'ordered-locked', 'b', '2369183e67466009', NULL, 1816840800000000, 1817236800000000, 1817236800000000, 1817150400000000, 0, 0, NULL, NULL, NULL, false, 0, NULL);
INSERT INTO public.jobnet_triggers VALUES (4353444520422691773, 'default', 'ordered-paused', 'night', '2369183e67466009', NULL, 1816840800000000, 1817236800000000, 1817236800000000, 1817150400000000, 0, 0, NULL, NULL, NULL, false, 0, NULL);
INSERT INTO public.jobnet_triggers VALUES (4353444520422691769, 'default', 'ordered-pruned', 'night', '2369183e67466009', NULL, 1816840800000000, 1817236800000000, 1817236800000000, 1817150400000000, 0, 0, NULL, NULL, NULL, false, 0, NULL);
INSERT INTO public.jobnet_triggers VALUES (4353444520422691767, 'default', 'ordered-unknown', 'night', '2369183e67466009', NULL, 1816840800000000, 1817236800000000, 1817236800000000, 1817150400000000, 0, 0, NULL, NULL, NULL, false, 0, NULL);
INSERT INTO public.jobnet_triggers VALUES (4353444520422691771, 'default', 'ordered-waived', 'night', '2369183e67466009', NULL, 1816840800000000, 1817236800000000, 1817236800000000, 1817150400000000, 0, 0, NULL, NULL, NULL, false, 0, NULL);
INSERT INTO public.jobnet_triggers VALUES (4353444520422691799, 'default', 'closing', 'dawn', 'fe90f2e98535f109', NULL, 1816840800000000, 1817262000000000, 1817262000000000, 1817175600000000, 0, 0, NULL, NULL, NULL, false, 0, NULL);
INSERT INTO public.jobnet_triggers VALUES (4353444520422691797, 'default', 'opening', 'dawn', 'fe90f2e98535f109', NULL, 1816840800000000, 1817262000000000, 1817262000000000, 1817175600000000, 0, 0, NULL, NULL, NULL, false, 0, NULL);
INSERT INTO public.jobnet_triggers VALUES (4353444520422691778, 'default', 'source', 'morning', '68aa902c15172720', NULL, 1816840800000000, 1817265600000000, 1817265600000000, 1817179200000000, 0, 0, NULL, NULL, NULL, false, 0, NULL);
INSERT INTO public.jobnet_triggers VALUES (4585899175260097616, 'default', 'scheduled', 'a', '3a9a533bc39abce9', NULL, 1817114400000000, 1817272800000000, 1817272800000000, 1817186400000000, 0, 0, NULL, '{"cron":"0 7 * * *","timezone":"Europe/London","params":{"customer":"a"}}', NULL, false, 0, NULL);
INSERT INTO public.jobnet_triggers VALUES (2146980815606406288, 'default', 'scheduled', 'twice', '0ee628fe356e6222', NULL, 1817114400000000, NULL, NULL, 1817186400000000, 2, 0, NULL, '{"every":"20h","count":2,"params":{"customer":"c"},"timezone":"Europe/Paris"}', NULL, false, 0, NULL);
INSERT INTO public.jobnet_triggers VALUES (4353444520422691760, 'default', 'once-twice-a-day', 'tries', '378fbc49a53e55c8', NULL, 1816840800000000, 1817204400000000, 1817204400000000, 1817197200000000, 0, 0, NULL, NULL, NULL, false, 0, NULL);
INSERT INTO public.jobnet_usage VALUES (1816840800000000, 'a', 2, 20);
INSERT INTO public.jobnet_usage VALUES (1816841100000000, 'a', 2, 20);
INSERT INTO public.jobnet_usage VALUES (1816862400000000, 'a', 0, 20);
INSERT INTO public.jobnet_usage VALUES (1816891200000000, 'a', 8, 20);
INSERT INTO public.jobnet_usage VALUES (1816920000000000, 'a', 1, 20);
INSERT INTO public.jobnet_usage VALUES (1816941600000000, 'a', 0, 20);
INSERT INTO public.jobnet_usage VALUES (1816948800000000, 'a', 0, 20);
INSERT INTO public.jobnet_usage VALUES (1816977600000000, 'a', 7, 20);
INSERT INTO public.jobnet_usage VALUES (1817002800000000, 'a', 2, 20);
INSERT INTO public.jobnet_usage VALUES (1817006400000000, 'a', 2, 20);
INSERT INTO public.jobnet_usage VALUES (1817028000000000, 'a', 3, 20);
INSERT INTO public.jobnet_usage VALUES (1817028300000000, 'a', 2, 20);
INSERT INTO public.jobnet_usage VALUES (1817031600000000, 'a', 0, 20);
INSERT INTO public.jobnet_usage VALUES (1817035200000000, 'a', 0, 20);
INSERT INTO public.jobnet_usage VALUES (1817056800000000, 'a', 0, 20);
INSERT INTO public.jobnet_usage VALUES (1817064000000000, 'a', 6, 20);
INSERT INTO public.jobnet_usage VALUES (1817089200000000, 'a', 2, 20);
INSERT INTO public.jobnet_usage VALUES (1817092800000000, 'a', 1, 20);
INSERT INTO public.jobnet_usage VALUES (1817114400000000, 'a', 1, 20);
INSERT INTO public.jobnet_usage VALUES (1817121600000000, 'a', 0, 20);
INSERT INTO public.jobnet_usage VALUES (1817143200000000, 'a', 0, 20);
INSERT INTO public.jobnet_usage VALUES (1817150400000000, 'a', 2, 20);
INSERT INTO public.jobnet_usage VALUES (1817161200000000, 'a', 1, 20);
INSERT INTO public.jobnet_usage VALUES (1817175600000000, 'a', 2, 20);
INSERT INTO public.jobnet_usage VALUES (1817179200000000, 'a', 1, 20);
INSERT INTO public.jobnet_usage VALUES (1817186400000000, 'a', 2, 20);
INSERT INTO public.jobnet_usage VALUES (1817197200000000, 'a', 3, 20);
INSERT INTO public.jobnet_usage VALUES (1817199000000000, 'a', 1, 20);
INSERT INTO public.jobnet_usage VALUES (1817199300000000, 'a', 3, 20);
INSERT INTO public.jobnet_usage VALUES (1817199900000000, 'a', 3, 20);
INSERT INTO public.jobnet_usage VALUES (1817200200000000, 'a', 3, 20);
INSERT INTO public.jobnet_usage VALUES (1817200500000000, 'a', 3, 20);
INSERT INTO public.jobnet_usage VALUES (1817200800000000, 'a', 3, 20);
INSERT INTO public.jobnet_versions VALUES (4353444520422691757, 'default', 'once', 1, '{"timezone":"Europe/Paris","jobs":{"post":{"run":"1m"},"report":{"run":"1m","after":["post"]}},"business_dates":"once"}', 1816840800000000, 'operator', 'First version');
INSERT INTO public.jobnet_versions VALUES (4353444520422691758, 'default', 'once-locked', 1, '{"timezone":"Europe/Paris","params":{"customer":"a"},"jobs":{"post":{"run":"1m"},"report":{"run":"1m","after":["post"]}},"business_dates":"once","lock":"{customer}"}', 1816840800000000, 'operator', 'First version');
INSERT INTO public.jobnet_versions VALUES (4353444520422691759, 'default', 'once-twice-a-day', 1, '{"timezone":"Europe/Paris","triggers":{"tries":{"cron":"0 11,13 * * *","begins":"2027-08-02"}},"jobs":{"post":{"run":"1m"}},"business_dates":"once"}', 1816840800000000, 'operator', 'First version');
INSERT INTO public.jobnet_versions VALUES (4353444520422691761, 'default', 'any-locked', 1, '{"timezone":"Europe/Paris","params":{"customer":"a"},"jobs":{"post":{"run":"1m"}},"business_dates":"any","lock":"{customer}"}', 1816840800000000, 'operator', 'First version');
INSERT INTO public.jobnet_versions VALUES (4353444520422691762, 'default', 'ordered-failed', 1, '{"timezone":"Europe/Paris","triggers":{"night":{"cron":"0 22 * * *"}},"jobs":{"post":{"run":"1m"},"report":{"run":"1m","after":["post"]}},"business_dates":"in_order"}', 1816840800000000, 'operator', 'First version');
INSERT INTO public.jobnet_versions VALUES (4353444520422691764, 'default', 'ordered-half-done', 1, '{"timezone":"Europe/Paris","triggers":{"night":{"cron":"0 22 * * *"}},"jobs":{"post":{"run":"1m"},"report":{"run":"1m","after":["post"]}},"business_dates":"in_order"}', 1816840800000000, 'operator', 'First version');
INSERT INTO public.jobnet_versions VALUES (4353444520422691766, 'default', 'ordered-unknown', 1, '{"timezone":"Europe/Paris","triggers":{"night":{"cron":"0 22 * * *"}},"jobs":{"post":{"run":"1m"},"report":{"run":"1m","after":["post"]}},"business_dates":"in_order"}', 1816840800000000, 'operator', 'First version');
INSERT INTO public.jobnet_versions VALUES (4353444520422691768, 'default', 'ordered-pruned', 1, '{"timezone":"Europe/Paris","triggers":{"night":{"cron":"0 22 * * *"}},"jobs":{"post":{"run":"1m"},"report":{"run":"1m","after":["post"]}},"business_dates":"in_order"}', 1816840800000000, 'operator', 'First version');
INSERT INTO public.jobnet_versions VALUES (4353444520422691770, 'default', 'ordered-waived', 1, '{"timezone":"Europe/Paris","triggers":{"night":{"cron":"0 22 * * *"}},"jobs":{"post":{"run":"1m"},"report":{"run":"1m","after":["post"]}},"business_dates":"in_order"}', 1816840800000000, 'operator', 'First version');
INSERT INTO public.jobnet_versions VALUES (4353444520422691772, 'default', 'ordered-paused', 1, '{"timezone":"Europe/Paris","triggers":{"night":{"cron":"0 22 * * *"}},"jobs":{"post":{"run":"1m"},"report":{"run":"1m","after":["post"]}},"business_dates":"in_order"}', 1816840800000000, 'operator', 'First version');
INSERT INTO public.jobnet_versions VALUES (4353444520422691774, 'default', 'ordered-locked', 1, '{"timezone":"Europe/Paris","params":{"customer":"a"},"triggers":{"a":{"cron":"0 22 * * *","params":{"customer":"a"}},"b":{"cron":"0 22 * * *","params":{"customer":"b"}}},"jobs":{"post":{"run":"1m"}},"business_dates":"in_order","lock":"{customer}"}', 1816840800000000, 'operator', 'First version');
INSERT INTO public.jobnet_versions VALUES (4353444520422691777, 'default', 'source', 1, '{"timezone":"Europe/Paris","triggers":{"morning":{"cron":"0 6 * * *"}},"jobs":{"post":{"run":"1m"}}}', 1816840800000000, 'operator', 'First version');
INSERT INTO public.jobnet_versions VALUES (4353444520422691779, 'default', 'month-end', 1, '{"timezone":"Europe/Paris","triggers":{"last":{"cron":"0 6 31 * *"}},"jobs":{"post":{"run":"1m"}}}', 1816840800000000, 'operator', 'First version');
INSERT INTO public.jobnet_versions VALUES (4353444520422691781, 'default', 'follower', 1, '{"timezone":"Europe/Paris","overlap":"allow","jobs":{"input":{"wait_for":{"jobnet":"source"},"timeout":"1d"}}}', 1816840800000000, 'operator', 'First version');
INSERT INTO public.jobnet_versions VALUES (4353444520422691782, 'default', 'follower-within', 1, '{"timezone":"Europe/Paris","jobs":{"recent":{"wait_for":{"jobnet":"source","within":"6h"},"timeout":"1d"},"older":{"wait_for":{"jobnet":"source","within":"2d"},"timeout":"1d"}}}', 1816840800000000, 'operator', 'First version');
INSERT INTO public.jobnet_versions VALUES (4353444520422691783, 'default', 'follower-if-due', 1, '{"timezone":"Europe/Paris","overlap":"allow","jobs":{"daily":{"wait_for":{"jobnet":"source","if_due":true},"timeout":"1d"},"monthly":{"wait_for":{"jobnet":"month-end","if_due":true},"timeout":"1d"}}}', 1816840800000000, 'operator', 'First version');
INSERT INTO public.jobnet_versions VALUES (4353444520422691784, 'default', 'follower-of-waived', 1, '{"timezone":"Europe/Paris","jobs":{"input":{"wait_for":{"jobnet":"ordered-waived"},"timeout":"1d"}}}', 1816840800000000, 'operator', 'First version');
INSERT INTO public.jobnet_versions VALUES (4353444520422691785, 'default', 'follower-of-overridden', 1, '{"timezone":"Europe/Paris","jobs":{"input":{"wait_for":{"jobnet":"overridden"},"timeout":"1d"}}}', 1816840800000000, 'operator', 'First version');
INSERT INTO public.jobnet_versions VALUES (4353444520422691786, 'default', 'overridden', 1, '{"timezone":"Europe/Paris","triggers":{"night":{"cron":"0 20 * * *","begins":"2027-07-31"}},"jobs":{"post":{"run":"1m"},"report":{"run":"1m","after":["post"]}},"business_dates":"in_order"}', 1816840800000000, 'operator', 'First version');
INSERT INTO public.jobnet_versions VALUES (4353444520422691788, 'default', 'maintained', 1, '{"timezone":"Europe/Paris","triggers":{"evening":{"cron":"0 18 * * *","begins":"2027-08-02"}},"jobs":{"post":{"run":"1m"}}}', 1816840800000000, 'operator', 'First version');
INSERT INTO public.jobnet_versions VALUES (4353444520422691790, 'default', 'scheduled', 1, '{"timezone":"Europe/Paris","params":{"customer":""},"jobs":{"post":{"run":"1m"}},"lock":"{customer}"}', 1816840800000000, 'operator', 'First version');
INSERT INTO public.jobnet_versions VALUES (4353444520422691791, 'default', 'delayed', 1, '{"timezone":"Europe/Paris","params":{"n":""},"jobs":{"post":{"run":"1m"}}}', 1816840800000000, 'operator', 'First version');
INSERT INTO public.jobnet_versions VALUES (4353444520422691792, 'default', 'files', 1, '{"timezone":"Europe/Paris","triggers":{"arrival":{"events":{"any":[{"file":"/in/*.csv"}]}}},"jobs":{"post":{"run":"1m"}}}', 1816840800000000, 'operator', 'First version');
INSERT INTO public.jobnet_versions VALUES (4353444520422691794, 'default', 'paused', 1, '{"timezone":"Europe/Paris","triggers":{"daily":{"cron":"0 15 * * *"}},"jobs":{"post":{"run":"1m"}}}', 1816840800000000, 'operator', 'First version');
INSERT INTO public.jobnet_versions VALUES (4353444520422691796, 'default', 'opening', 1, '{"timezone":"Europe/Paris","deadline":"14:00","notify":{"to":["ops"],"when":["late"]},"triggers":{"dawn":{"cron":"0 5 * * *","begins":"2027-07-31"}},"jobs":{"post":{"run":"1m"}}}', 1816840800000000, 'operator', 'First version');
INSERT INTO public.jobnet_versions VALUES (4353444520422691798, 'default', 'closing', 1, '{"timezone":"Europe/Paris","deadline":"14:00","notify":{"to":["ops"],"when":["late"]},"triggers":{"dawn":{"cron":"0 5 * * *","begins":"2027-07-31"}},"jobs":{"post":{"run":"1m"}}}', 1816840800000000, 'operator', 'First version');
INSERT INTO public.jobnet_versions VALUES (4353444520422691800, 'default', 'backfilled', 1, '{"timezone":"Europe/Paris","triggers":{"daily":{"cron":"0 6 * * *","ends":"2027-07-28"}},"jobs":{"post":{"run":"20m"}},"business_dates":"once"}', 1816840800000000, 'operator', 'First version');
INSERT INTO public.jobnet_versions VALUES (4353444520422691802, 'default', 'fanned', 1, '{"timezone":"Europe/Paris","jobs":{"list":{"run":"1m"},"load":{"run":"10m","after":["list"],"for_each":"customers","max_parallel":2},"total":{"run":"1m","after":["load"]}}}', 1816840800000000, 'operator', 'First version');
INSERT INTO public.jobnet_versions VALUES (4353444520422691803, 'default', 'held', 1, '{"timezone":"Europe/Paris","jobs":{"prepare":{"run":"1m"},"approve":{"run":"1m","after":["prepare"],"hold":true}}}', 1816840800000000, 'operator', 'First version');
INSERT INTO public.jobnet_windows VALUES ('1a70426870000ff8c4aa', 'default', 'ordered-paused', NULL, 1817056800000000, 1817067600000000, false, 'operator', 1816840800000000, NULL);
INSERT INTO public.jobnet_windows VALUES ('1a71964c280687fc367d', 'default', 'maintained', NULL, 1817305200000000, 1817312400000000, false, 'operator', 1817197200000000, 'Database upgrade');
INSERT INTO public.jobnet_windows VALUES ('1a71964c280687fc367e', 'default', 'maintained', NULL, 1817391600000000, 1817398800000000, true, 'operator', 1817197200000000, NULL);
SELECT pg_catalog.setval('public.jobnet_alerts_id_seq', 1, true);
SELECT pg_catalog.setval('public.jobnet_commands_id_seq', 51, true);
ALTER TABLE ONLY public.jobnet_alerts
    ADD CONSTRAINT jobnet_alerts_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.jobnet_attempts
    ADD CONSTRAINT jobnet_attempts_pkey PRIMARY KEY (run_id, job, number);
ALTER TABLE ONLY public.jobnet_blockers
    ADD CONSTRAINT jobnet_blockers_pkey PRIMARY KEY (tenant, jobnet, lock);
ALTER TABLE ONLY public.jobnet_calendar_uses
    ADD CONSTRAINT jobnet_calendar_uses_pkey PRIMARY KEY (tenant, jobnet, calendar);
ALTER TABLE ONLY public.jobnet_calendars
    ADD CONSTRAINT jobnet_calendars_pkey PRIMARY KEY (tenant, name);
ALTER TABLE ONLY public.jobnet_channels
    ADD CONSTRAINT jobnet_channels_pkey PRIMARY KEY (tenant, name);
ALTER TABLE ONLY public.jobnet_cluster
    ADD CONSTRAINT jobnet_cluster_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.jobnet_commands
    ADD CONSTRAINT jobnet_commands_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.jobnet_dates
    ADD CONSTRAINT jobnet_dates_pkey PRIMARY KEY (tenant, jobnet, lock, business_date, run_id);
ALTER TABLE ONLY public.jobnet_deadline_cursors
    ADD CONSTRAINT jobnet_deadline_cursors_pkey PRIMARY KEY (tenant, jobnet);
ALTER TABLE ONLY public.jobnet_deadline_warnings
    ADD CONSTRAINT jobnet_deadline_warnings_pkey PRIMARY KEY (tenant, jobnet, business_date);
ALTER TABLE ONLY public.jobnet_deadlines
    ADD CONSTRAINT jobnet_deadlines_pkey PRIMARY KEY (tenant, jobnet, business_date);
ALTER TABLE ONLY public.jobnet_events
    ADD CONSTRAINT jobnet_events_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.jobnet_failing
    ADD CONSTRAINT jobnet_failing_pkey PRIMARY KEY (tenant, jobnet);
ALTER TABLE ONLY public.jobnet_items
    ADD CONSTRAINT jobnet_items_pkey PRIMARY KEY (run_id, name);
ALTER TABLE ONLY public.jobnet_jobnets
    ADD CONSTRAINT jobnet_jobnets_pkey PRIMARY KEY (tenant, name);
ALTER TABLE ONLY public.jobnet_jobs
    ADD CONSTRAINT jobnet_jobs_pkey PRIMARY KEY (run_id, name);
ALTER TABLE ONLY public.jobnet_known_files
    ADD CONSTRAINT jobnet_known_files_pkey PRIMARY KEY (trigger_id, digest);
ALTER TABLE ONLY public.jobnet_node_settings
    ADD CONSTRAINT jobnet_node_settings_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.jobnet_nodes
    ADD CONSTRAINT jobnet_nodes_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.jobnet_outcomes
    ADD CONSTRAINT jobnet_outcomes_pkey PRIMARY KEY (tenant, jobnet, state);
ALTER TABLE ONLY public.jobnet_outputs
    ADD CONSTRAINT jobnet_outputs_pkey PRIMARY KEY (run_id, attempt);
ALTER TABLE ONLY public.jobnet_overrides
    ADD CONSTRAINT jobnet_overrides_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.jobnet_pruned
    ADD CONSTRAINT jobnet_pruned_pkey PRIMARY KEY (run_id);
ALTER TABLE ONLY public.jobnet_rate_uses
    ADD CONSTRAINT jobnet_rate_uses_pkey PRIMARY KEY (until, attempt, resource);
ALTER TABLE ONLY public.jobnet_runs
    ADD CONSTRAINT jobnet_runs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.jobnet_schema
    ADD CONSTRAINT jobnet_schema_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY public.jobnet_sessions
    ADD CONSTRAINT jobnet_sessions_pkey PRIMARY KEY (digest);
ALTER TABLE ONLY public.jobnet_set_aside
    ADD CONSTRAINT jobnet_set_aside_pkey PRIMARY KEY (kind, id);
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
ALTER TABLE ONLY public.jobnet_unpaired_events
    ADD CONSTRAINT jobnet_unpaired_events_pkey PRIMARY KEY (trigger_id, number);
ALTER TABLE ONLY public.jobnet_usage
    ADD CONSTRAINT jobnet_usage_pkey PRIMARY KEY (at, node);
ALTER TABLE ONLY public.jobnet_versions
    ADD CONSTRAINT jobnet_versions_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.jobnet_windows
    ADD CONSTRAINT jobnet_windows_pkey PRIMARY KEY (id);
CREATE INDEX jobnet_alerts_channel ON public.jobnet_alerts USING btree (tenant, channel, recipient, id);
CREATE INDEX jobnet_commands_by_tenant ON public.jobnet_commands USING btree (tenant, id);
CREATE INDEX jobnet_commands_inbox ON public.jobnet_commands USING btree (id) WHERE (done_at IS NULL);
CREATE INDEX jobnet_commands_inbox_by_tenant ON public.jobnet_commands USING btree (tenant, id) WHERE (done_at IS NULL);
CREATE INDEX jobnet_commands_jobnet ON public.jobnet_commands USING btree (tenant, jobnet, id) WHERE (jobnet IS NOT NULL);
CREATE UNIQUE INDEX jobnet_commands_once ON public.jobnet_commands USING btree (tenant, action, subject, key) WHERE (key IS NOT NULL);
CREATE INDEX jobnet_commands_subject ON public.jobnet_commands USING btree (tenant, subject, id);
CREATE INDEX jobnet_dates_unsettled ON public.jobnet_dates USING btree (tenant, jobnet, lock, business_date) WHERE (ordered AND (outcome <> ALL (ARRAY['succeeded'::text, 'waived'::text])));
CREATE INDEX jobnet_dates_waived ON public.jobnet_dates USING btree (tenant, jobnet, business_date) WHERE (outcome = 'waived'::text);
CREATE INDEX jobnet_deadline_cursors_due ON public.jobnet_deadline_cursors USING btree (look_at);
CREATE INDEX jobnet_deadline_cursors_due_by_tenant ON public.jobnet_deadline_cursors USING btree (tenant, look_at);
CREATE INDEX jobnet_deadlines_by_time ON public.jobnet_deadlines USING btree (tenant, due_at);
CREATE INDEX jobnet_jobnets_including ON public.jobnet_jobnets USING btree (tenant) WHERE includes;
CREATE INDEX jobnet_overrides_by_date ON public.jobnet_overrides USING btree (business_date);
CREATE INDEX jobnet_overrides_by_jobnet ON public.jobnet_overrides USING btree (tenant, jobnet, business_date);
CREATE INDEX jobnet_overrides_due ON public.jobnet_overrides USING btree (due_at) WHERE (due_at IS NOT NULL);
CREATE INDEX jobnet_runs_by_date ON public.jobnet_runs USING btree (tenant, jobnet, business_date, scheduled_at);
CREATE INDEX jobnet_runs_by_jobnet ON public.jobnet_runs USING btree (tenant, jobnet, scheduled_at, id);
CREATE INDEX jobnet_runs_by_lock ON public.jobnet_runs USING btree (tenant, jobnet, lock, scheduled_at, id) WHERE (lock IS NOT NULL);
CREATE INDEX jobnet_runs_by_state ON public.jobnet_runs USING btree (state, tenant, scheduled_at, id);
CREATE INDEX jobnet_runs_by_tenant ON public.jobnet_runs USING btree (tenant, scheduled_at, id);
CREATE INDEX jobnet_runs_debounced ON public.jobnet_runs USING btree (tenant, jobnet, debounce) WHERE ((debounce IS NOT NULL) AND (started_at IS NULL) AND (ended_at IS NULL));
CREATE INDEX jobnet_runs_delayed ON public.jobnet_runs USING btree (not_before, id) WHERE ((state = 'new'::text) AND (not_before IS NOT NULL));
CREATE INDEX jobnet_runs_delayed_by_tenant ON public.jobnet_runs USING btree (tenant, not_before, id) WHERE ((state = 'new'::text) AND (not_before IS NOT NULL));
CREATE INDEX jobnet_runs_failing ON public.jobnet_runs USING btree (tenant, scheduled_at, id) WHERE ((ended_at IS NULL) AND (failed_job IS NOT NULL));
CREATE INDEX jobnet_runs_late ON public.jobnet_runs USING btree (tenant, scheduled_at, id) WHERE (late IS NOT NULL);
CREATE INDEX jobnet_runs_new ON public.jobnet_runs USING btree (id) WHERE ((state = 'new'::text) AND (not_before IS NULL));
CREATE INDEX jobnet_runs_new_by_tenant ON public.jobnet_runs USING btree (tenant, id) WHERE ((state = 'new'::text) AND (not_before IS NULL));
CREATE UNIQUE INDEX jobnet_runs_once ON public.jobnet_runs USING btree (tenant, jobnet, key) WHERE (key IS NOT NULL);
CREATE INDEX jobnet_runs_with_held ON public.jobnet_runs USING btree (tenant, scheduled_at, id) WHERE ((state = 'running'::text) AND has_held);
CREATE INDEX jobnet_subscriptions_topic ON public.jobnet_subscriptions USING btree (tenant, topic, trigger_id);
CREATE UNIQUE INDEX jobnet_tokens_digest ON public.jobnet_tokens USING btree (digest);
CREATE INDEX jobnet_triggers_broken ON public.jobnet_triggers USING btree (tenant) WHERE (error IS NOT NULL);
CREATE INDEX jobnet_triggers_declared ON public.jobnet_triggers USING btree (tenant, jobnet) WHERE (schedule IS NULL);
CREATE INDEX jobnet_triggers_due ON public.jobnet_triggers USING btree (due_at, tenant, jobnet, key) WHERE (due_at IS NOT NULL);
CREATE INDEX jobnet_triggers_due_by_tenant ON public.jobnet_triggers USING btree (tenant, due_at) WHERE (due_at IS NOT NULL);
CREATE INDEX jobnet_triggers_jobnet ON public.jobnet_triggers USING btree (tenant, jobnet, key);
CREATE INDEX jobnet_triggers_scheduled ON public.jobnet_triggers USING btree (tenant, jobnet, due_at) WHERE (schedule IS NOT NULL);
CREATE UNIQUE INDEX jobnet_versions_number ON public.jobnet_versions USING btree (tenant, jobnet, number);
CREATE INDEX jobnet_windows_by_jobnet ON public.jobnet_windows USING btree (tenant, jobnet);
