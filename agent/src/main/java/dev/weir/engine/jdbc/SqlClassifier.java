package dev.weir.engine.jdbc;

import dev.weir.rule.match.SqlNormalizer;
import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Finds the {@link SqlStatementType} of a statement from its words. It does not parse, so a word in
 * a literal or a comment can make a read count as a write, but never the reverse.
 */
public final class SqlClassifier {
  private static final int CACHE_SIZE = 4096;

  private static final Set<String> QUERY_VERBS =
      toSet("select with values table show explain describe desc");
  private static final Set<String> CHANGE_VERBS =
      toSet("insert update delete merge replace upsert");
  private static final Set<String> ROUTINE_VERBS = toSet("call exec execute begin declare do");
  private static final Set<String> COMMITTING_VERBS =
      toSet("commit create alter drop truncate rename grant revoke");
  private static final Set<String> SESSION_VERBS = toSet("set use reset savepoint release");

  /** What may precede a parenthesis in a read. Any other word may name a function that writes. */
  private static final Set<String> READ_ONLY_FUNCTIONS =
      toSet(
          "select from join on using where and or not in exists any all some as by having over"
              + " filter values union intersect except distinct when then else case between like"
              + " lateral limit offset top row array cast convert char varchar decimal numeric count"
              + " sum avg min max coalesce nullif ifnull isnull nvl if greatest least abs round floor"
              + " ceil mod lower upper trim length substr substring concat replace now date extract"
              + " date_trunc date_format to_char to_date row_number rank dense_rank lag lead"
              + " string_agg array_agg group_concat unnest generate_series system_range sleep"
              + " pg_sleep ceiling power sqrt trunc sign rand random ltrim rtrim lpad rpad left right"
              + " position locate instr char_length len concat_ws split_part md5 year month day hour"
              + " date_part date_add date_sub dateadd datediff getdate to_timestamp to_number decode"
              + " iif first_value last_value ntile listagg bool_and bool_or json_agg jsonb_agg to_json"
              + " json_build_object jsonb_build_object json_object json_extract json_value version"
              + " database current_schema current_setting timestamp interval first next rollup cube");

  private static final String TRANSACTION = "( work| tran| transaction)?";
  private static final Pattern BEGIN =
      Pattern.compile("(begin|start transaction)" + TRANSACTION + "( (isolation|read|with) .*)?");
  private static final Pattern END = Pattern.compile("(end|abort)" + TRANSACTION);
  private static final Pattern FULL_ROLLBACK =
      Pattern.compile("rollback" + TRANSACTION + "( and( no)? chain)?(( no)? release)?");

  /** Matches the start of a statement, up to the name of the function that releases the lock. */
  private static final Pattern LOCK_RELEASE =
      Pattern.compile(
          "unlock tables?\\b|(\\{ ?)?(\\? ?= ?)?(select( \\* from)?|do|call|exec|execute) "
              + "(@\\w+ ?= ?)?(pg_catalog\\.|sys\\.)?(pg_advisory_unlock(_shared|_all)?"
              + "|release_lock|release_all_locks|sp_releaseapplock|dbms_lock\\.release)\\b");

  /** Indexed by hash code, which a string caches and most drivers compute anyway. */
  private static final AtomicReferenceArray<@Nullable CacheEntry> CACHE =
      new AtomicReferenceArray<>(CACHE_SIZE);

  /** Weak, since the SQL may be large or contain personal data. */
  private static final class CacheEntry extends WeakReference<String> {
    final SqlStatementType statementType;

    CacheEntry(String sql, SqlStatementType statementType) {
      super(sql);
      this.statementType = statementType;
    }
  }

  private SqlClassifier() {}

  private static Set<String> toSet(String words) {
    return new HashSet<>(Arrays.asList(words.split(" ", -1)));
  }

  public static SqlStatementType classify(String sql) {
    int index = sql.hashCode() & (CACHE_SIZE - 1);
    CacheEntry entry = CACHE.get(index);
    if (entry == null || !sql.equals(entry.get())) {
      entry =
          new CacheEntry(
              sql,
              isSingleChange(sql)
                  ? SqlStatementType.WRITE
                  : classifyCanonical(SqlNormalizer.normalize(sql)));
      CACHE.lazySet(index, entry);
    }
    return entry.statementType;
  }

  /** Avoids a copy of {@code sql}, which in a multi-row insert may be large and never repeated. */
  private static boolean isSingleChange(String sql) {
    int start = SqlNormalizer.skipLeadingComments(sql);
    String verb = sql.substring(start, findWordEnd(sql, start)).toLowerCase(Locale.ROOT);
    return CHANGE_VERBS.contains(verb) && sql.indexOf(';', start) < 0;
  }

  private static SqlStatementType classifyCanonical(String sql) {
    int start = 0;
    while (sql.startsWith("(", start) || sql.startsWith(" ", start)) {
      start++;
    }
    int end = findWordEnd(sql, start);
    String verb = sql.substring(start, end);
    boolean hasSemicolon = sql.indexOf(';') >= 0;
    if (start == 0 && (verb.equals("commit") || verb.equals("rollback"))) {
      if (hasSemicolon) {
        return verb.equals("commit")
            ? SqlStatementType.COMMIT_AND_MORE
            : SqlStatementType.ROLLBACK_AND_MORE;
      }
      return classifyEnd(sql, verb);
    }
    if (hasSemicolon) {
      return classifyCompound(sql);
    }
    if (CHANGE_VERBS.contains(verb)) {
      return SqlStatementType.WRITE;
    }
    if (QUERY_VERBS.contains(verb) && isReadOnly(sql, end)) {
      return SqlStatementType.READ;
    }
    if (LOCK_RELEASE.matcher(sql).lookingAt()) {
      return SqlStatementType.LOCK_RELEASE;
    }
    return QUERY_VERBS.contains(verb) ? SqlStatementType.WRITE : classifyOther(sql, verb, end);
  }

  private static SqlStatementType classifyEnd(String sql, String verb) {
    if (verb.equals("commit") || verb.equals("end")) {
      return SqlStatementType.COMMIT;
    }
    return verb.equals("abort") || FULL_ROLLBACK.matcher(sql).matches()
        ? SqlStatementType.ROLLBACK
        : SqlStatementType.ROLLBACK_TO_SAVEPOINT;
  }

  private static SqlStatementType classifyOther(String sql, String verb, int verbEnd) {
    if (BEGIN.matcher(sql).matches()) {
      return SqlStatementType.BEGIN;
    }
    if (END.matcher(sql).matches()) {
      return classifyEnd(sql, verb);
    }
    if (sql.startsWith("alter session ")) {
      return SqlStatementType.SESSION;
    }
    if (SESSION_VERBS.contains(verb)) {
      if (sql.contains("autocommit")) {
        return SqlStatementType.MAY_COMMIT;
      }
      // SQL Server needs no semicolon before the next statement, and MariaDB has SET ... FOR.
      return isReadOnly(sql, verbEnd) ? SqlStatementType.SESSION : classifyCompound(sql);
    }
    boolean mayCommit =
        ROUTINE_VERBS.contains(verb) || COMMITTING_VERBS.contains(verb) || sql.startsWith("{");
    return mayCommit ? classifyCompound(sql) : SqlStatementType.UNKNOWN;
  }

  private static SqlStatementType classifyCompound(String sql) {
    boolean mayCommit = sql.startsWith("{");
    for (int index = 0; index < sql.length(); index++) {
      int end = findWordEnd(sql, index);
      String word = sql.substring(index, end);
      if (word.equals("commit")) {
        return SqlStatementType.COMPOUND_COMMIT;
      }
      mayCommit |= COMMITTING_VERBS.contains(word) || ROUTINE_VERBS.contains(word);
      index = end;
    }
    return mayCommit ? SqlStatementType.MAY_COMMIT : SqlStatementType.COMPOUND;
  }

  private static boolean isReadOnly(String sql, int start) {
    int lastParenthesis = sql.lastIndexOf('(');
    String word = "";
    for (int index = start; index < sql.length(); ) {
      char character = sql.charAt(index);
      int end = findWordEnd(sql, index);
      if (end > index) {
        String previousWord = word;
        boolean isQualified = sql.charAt(index - 1) == '.';
        word = sql.substring(isQualified ? index - 1 : index, end);
        if (mayBeCalled(sql, end, lastParenthesis)
            ? !READ_ONLY_FUNCTIONS.contains(word)
            : isWriteKeyword(previousWord, word)) {
          return false;
        }
      } else if ((character == '"' || character == '`' || character == ']')
          && mayBeCalled(sql, index + 1, lastParenthesis)) {
        return false;
      }
      index = Math.max(end, index + 1);
    }
    return true;
  }

  /**
   * {@code update} also covers {@code for update}, which takes a lock, as {@code for share} does.
   */
  private static boolean isWriteKeyword(String previousWord, String word) {
    return CHANGE_VERBS.contains(word)
        || ROUTINE_VERBS.contains(word)
        || COMMITTING_VERBS.contains(word)
        || word.equals("into")
        || (word.equals("share")
            && (previousWord.equals("for")
                || previousWord.equals("key")
                || previousWord.equals("in")));
  }

  /** Whether a parenthesis follows, or a comment that one may be behind. */
  private static boolean mayBeCalled(String sql, int wordEnd, int lastParenthesis) {
    int index = sql.startsWith(" ", wordEnd) ? wordEnd + 1 : wordEnd;
    return sql.startsWith("(", index)
        || (index < lastParenthesis
            && (sql.startsWith("/*", index)
                || sql.startsWith("--", index)
                || sql.charAt(index) == '#'));
  }

  private static int findWordEnd(String sql, int start) {
    int end = start;
    while (end < sql.length() && Character.isJavaIdentifierPart(sql.charAt(end))) {
      end++;
    }
    return end;
  }
}
