-- Runs for every new connection, so each statement must be repeatable.
create table if not exists product (name varchar primary key, cents int, sold int) as
  values ('kettle', 2500, 31), ('mug', 500, 204), ('teapot', 1500, 58);

create alias if not exists sleep_millis for 'java.lang.Thread.sleep(long)';

-- Slow on purpose: it keeps a pooled connection busy for a second and a half.
create view if not exists sales_report as
  select name, sold from product where sleep_millis(500) is null;
