create user app password '${password}' superuser;
create sequence call_count;
create sequence validation_count;
select nextval('call_count'), nextval('validation_count');
create function record_call() returns bigint return nextval('call_count');
create function record_procedure_call() returns bigint return record_call();
create function get_call_count() returns bigint return (select last_value from call_count);
create function record_validation() returns bigint return nextval('validation_count');
create function get_validation_count() returns bigint return (select last_value from validation_count);
create function fail_until_period_ends(state text, initial_count int, period_length int) returns int language plpgsql as $$ begin
  if (record_call() - initial_count) % period_length <> 0 then raise 'flaky' using errcode = state; end if; return 0; end $$;
create view app_session (id, statement) as
  select pid, case when state = 'active' then query end from pg_stat_activity where usename = 'app';
