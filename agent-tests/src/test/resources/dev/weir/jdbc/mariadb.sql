create user app identified by '${password}';
grant all on orders.* to app;
grant select on mysql.proc to app;
create sequence call_count nocache engine = myisam;
create sequence validation_count nocache engine = myisam;
create function record_call() returns int return nextval(call_count);
create procedure record_procedure_call() do record_call();
create function get_call_count() returns int return (select next_not_cached_value - 1 from call_count);
create function record_validation() returns int return nextval(validation_count);
create function get_validation_count() returns int return (select next_not_cached_value from validation_count);
create function fail_until_period_ends(state char(5), initial_count int, period_length int) returns int begin
  if (record_call() - initial_count) % period_length = 0 then return 0; elseif state = '40001' then signal sqlstate '40001'; elseif
    state = '40P01' then signal sqlstate '40P01'; else signal sqlstate '53200'; end if; end;
create view app_session (id, statement) as
  select id, info from information_schema.processlist where user = 'app';
