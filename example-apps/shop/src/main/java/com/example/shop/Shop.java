package com.example.shop;

import java.io.IOException;
import java.nio.file.Files;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.logging.Level;
import java.util.logging.Logger;
import javax.sql.DataSource;
import org.apache.catalina.Context;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.connector.Connector;
import org.apache.catalina.startup.Tomcat;

/** A Java 8 web shop with no protection of its own: {@code java -jar shop.jar [PORT]}. */
public final class Shop {
  private Shop() {}

  public static void main(String[] args) throws IOException, LifecycleException {
    Logger.getLogger("").setLevel(Level.WARNING);
    DataSource database = Database.createDataSource();
    String supplierOrigin = Supplier.start();

    Connector connector = new Connector();
    connector.setProperty("address", "127.0.0.1");
    connector.setPort(args.length > 0 ? Integer.parseInt(args[0]) : 8080);
    connector.setThrowOnFailure(true);
    Tomcat tomcat = new Tomcat();
    tomcat.setBaseDir(Files.createTempDirectory("shop").toString());
    tomcat.setConnector(connector);

    Context context = tomcat.addContext("", null);
    addPage(context, "/health", request -> new PageResponse(200, "OK"));
    addPage(context, "/login", new LoginPage());
    addPage(
        context,
        "/catalogue",
        new QueryPage(database, "select name, cents from product", Shop::formatProduct));
    addPage(
        context,
        "/report",
        new QueryPage(database, "select * from sales_report", Shop::formatSales));
    addPage(context, "/stock", new StockPage(supplierOrigin));
    tomcat.start();

    System.out.println("supplier listening on " + supplierOrigin);
    System.out.println("shop listening on http://127.0.0.1:" + connector.getLocalPort());
    tomcat.getServer().await();
  }

  private static String formatProduct(ResultSet product) throws SQLException {
    return product.getString("name") + " " + Pricing.price(product.getInt("cents"));
  }

  private static String formatSales(ResultSet product) throws SQLException {
    return product.getInt("sold") + " x " + product.getString("name");
  }

  private static void addPage(Context context, String path, Page page) {
    Tomcat.addServlet(context, path, new PageServlet(page)).addMapping(path);
  }
}
