create user app password '${password}' admin;
set default_lock_timeout 60000;
create alias record_call for 'com.example.fixture.jdbc.Functions.recordCall';
create alias record_procedure_call for 'com.example.fixture.jdbc.Functions.recordCall';
create alias get_call_count for 'com.example.fixture.jdbc.Functions.getCallCount';
create alias record_validation for 'com.example.fixture.jdbc.Functions.recordValidation';
create alias get_validation_count for 'com.example.fixture.jdbc.Functions.getValidationCount';
create alias fail_until_period_ends for 'com.example.fixture.jdbc.Functions.failUntilPeriodEnds';
create alias sleep for 'java.util.concurrent.locks.LockSupport.parkNanos(long)';
create view app_session (id, statement) as
  select session_id, executing_statement from information_schema.sessions where user_name = 'APP';
