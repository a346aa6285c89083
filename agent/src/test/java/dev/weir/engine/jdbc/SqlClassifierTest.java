package dev.weir.engine.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SqlClassifierTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          /* report */ SELECT count(*) FROM t WHERE id IN (1, 2);        | READ
          select count(*) from t /* report */                            | READ
          (select 1) union (select 2)                                    | READ
          with recent as (select * from t) select * from recent          | READ
          select replace(name, 1, 2) from t                              | READ
          select share from holdings                                     | READ
          explain select 1                                               | READ
          explain analyze insert into t values (1)                       | WRITE
          select * from t for update                                     | WRITE
          select * from t for no key update                              | WRITE
          select * from t for key share                                  | WRITE
          select * from t lock in share mode                             | WRITE
          select * from t with (updlock)                                 | WRITE
          select pg_advisory_lock(1)                                     | WRITE
          select nextval(1)                                              | WRITE
          select billing.count(1)                                        | WRITE
          select "Charge"(1)                                             | WRITE
          select * into copy from t                                      | WRITE
          select 1 exec settle                                           | WRITE
          with gone as (delete from t returning id) select * from gone   | WRITE
          update t set a = 1                                             | WRITE
          SET search_path TO shop                                        | SESSION
          set transaction isolation level serializable, read write       | SESSION
          USE orders                                                     | SESSION
          ALTER SESSION SET time_zone = 0                                | SESSION
          savepoint a                                                    | SESSION
          set nocount on update t set a = 1                              | COMPOUND
          set statement max_statement_time = 1 for delete from t         | COMPOUND
          set @id = charge(5)                                            | COMPOUND
          set xact_abort on; begin tran                                  | MAY_COMMIT
          insert into t values (1); insert into t values (2)             | COMPOUND
          {? = call settle(?)}                                           | MAY_COMMIT
          call settle()                                                  | MAY_COMMIT
          begin settle(); end                                            | MAY_COMMIT
          set autocommit = 1                                             | MAY_COMMIT
          create table t (a int)                                         | MAY_COMMIT
          update t set a = 1; commit                                     | COMPOUND_COMMIT
          lock table t                                                   | UNKNOWN
          commitments                                                    | UNKNOWN
          -- nothing                                                     | UNKNOWN
          """)
  void classifiesPossibleWritesConservatively(String sql, SqlStatementType expected) {
    assertThat(SqlClassifier.classify(sql)).isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "select charge /* now */ (1)",
        "select \"charge\" -- now\n(1)",
        "with a as (select 1) /* what for */ update t set b = 1",
        "with a as (select 1) -- what for\ndelete from t",
        "select charge(5), pg_advisory_unlock(1)",
        "select * from t where note = 'select pg_advisory_unlock(1)'"
      })
  void findsWriteBesideCommentOrLockRelease(String sql) {
    assertThat(SqlClassifier.classify(sql)).isEqualTo(SqlStatementType.WRITE);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          begin;                                          | BEGIN
          Start Transaction                               | BEGIN
          begin isolation level serializable              | BEGIN
          COMMIT                                          | COMMIT
          end work                                        | COMMIT
          /* undo */ ROLLBACK                             | ROLLBACK
          rollback work and no chain                      | ROLLBACK
          abort                                           | ROLLBACK
          /* undo */ rollback to savepoint a              | ROLLBACK_TO_SAVEPOINT
          rollback transaction before_import              | ROLLBACK_TO_SAVEPOINT
          commit; insert into t values (1)                | COMMIT_AND_MORE
          SELECT pg_advisory_unlock(?)                    | LOCK_RELEASE
          select * from pg_catalog.pg_advisory_unlock(1)  | LOCK_RELEASE
          select pg_advisory_unlock_all()                 | LOCK_RELEASE
          DO RELEASE_LOCK(?)                              | LOCK_RELEASE
          {? = call sp_releaseapplock(?)}                 | LOCK_RELEASE
          unlock tables                                   | LOCK_RELEASE
          """)
  void recognizesTransactionControlAndLockRelease(String sql, SqlStatementType expected) {
    assertThat(SqlClassifier.classify(sql)).isEqualTo(expected);
  }
}
