package com.example.boot;

import com.example.fixture.store.Pricing;
import com.example.fixture.store.Store;
import javax.sql.DataSource;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.aop.interceptor.SimpleTraceInterceptor;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.event.EventListener;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** The store as a Spring Boot app. A test compiles it against each version. */
@SpringBootApplication
public class BootStore {
  public static void main(String[] args) {
    SpringApplication.run(BootStore.class, args);
  }

  @Bean
  Store store(DataSource dataSource) {
    ProxyFactory proxyFactory = new ProxyFactory(new Pricing());
    proxyFactory.setProxyTargetClass(true);
    proxyFactory.addAdvice(new SimpleTraceInterceptor());
    return new Store(dataSource, (Pricing) proxyFactory.getProxy());
  }

  @EventListener(ContextClosedEvent.class)
  public void logShutdown() {
    System.out.println("the store has closed");
  }

  @RestController
  static class StoreController {
    @Autowired Store store;

    @GetMapping("/do/{action}")
    String perform(@PathVariable("action") String action, @RequestParam("with") String argument) {
      return store.perform(action, argument);
    }
  }
}
