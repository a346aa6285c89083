package dev.weir.adapter.orm;

import dev.weir.weave.AdviceMode;
import dev.weir.weave.InstrumentationModule;
import dev.weir.weave.MethodAdvice;
import dev.weir.weave.MethodPointcut;
import java.util.ArrayList;
import java.util.List;

/** Pointcuts for JPA and Hibernate sessions. The role is whether a method changes entities. */
public final class OrmModule extends InstrumentationModule<Boolean> {
  private static final String[] CHANGE_METHODS = {
    "persist(", "merge(", "remove(", "save(", "saveOrUpdate(", "update(", "delete(", "replicate("
  };

  /**
   * The entities that these return are managed, so a setter on one is a write at the next flush.
   */
  private static final String[] LOAD_METHODS = {
    "find(",
    "findMultiple(",
    "get(",
    "load(",
    "getReference(",
    "byId(",
    "byMultipleIds(",
    "byNaturalId(",
    "bySimpleNaturalId(",
    "refresh(",
    "lock(",
    "flush(",
    "createQuery(",
    "createSelectionQuery(",
    "createMutationQuery(",
    "createNamedQuery(",
    "getNamedQuery(",
    "createNativeQuery(",
    "createSQLQuery(",
    "createCriteria(",
    "createStoredProcedureQuery(",
    // Hibernate loads a lazy collection or proxy through these.
    "initializeCollection(",
    "immediateLoad("
  };

  private OrmModule(String constantPoolMarker, String... types) {
    super(null, constantPoolMarker);
    for (String type : types) {
      addPointcut(true, AdviceMode.LEAN, type, CHANGE_METHODS);
      addPointcut(false, AdviceMode.LEAN, type, LOAD_METHODS);
    }
  }

  public static List<MethodPointcut> createPointcuts() {
    List<MethodPointcut> pointcuts = new ArrayList<>();
    pointcuts.addAll(
        new OrmModule(
                "persistence/EntityManager",
                "javax.persistence.EntityManager",
                "jakarta.persistence.EntityManager")
            .pointcuts);
    pointcuts.addAll(
        new OrmModule(
                "hibernate/Session", "org.hibernate.Session", "org.hibernate.SharedSessionContract")
            .pointcuts);
    return pointcuts;
  }

  @Override
  protected MethodAdvice createAdvice(Boolean changesEntities) {
    return OrmSessionAdvice.create(changesEntities);
  }
}
