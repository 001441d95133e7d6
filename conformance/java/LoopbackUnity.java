import com.linecorp.armeria.server.Server;
import com.linecorp.armeria.server.ServerPort;
import io.unitycatalog.server.UnityCatalogServer;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;

/** Runs Unity Catalog in the current folder: LoopbackUnity PORT. It has no setting for its address, so that is patched. */
public class LoopbackUnity {
  public static void main(String[] args) throws Exception {
    Files.writeString(
        Files.createDirectories(Path.of("etc", "conf")).resolve("server.properties"),
        String.join(
            "\n",
            "server.env=test",
            "server.authorization=disable",
            "server.managed-table.uniform-iceberg-v2.allow-missing-dv=true"));
    var address = new InetSocketAddress(InetAddress.getLoopbackAddress(), Integer.parseInt(args[0]));
    var catalog = UnityCatalogServer.builder().port(address.getPort()).build();
    var serverField = UnityCatalogServer.class.getDeclaredField("server");
    var addressField = ServerPort.class.getDeclaredField("localAddress");
    serverField.setAccessible(true);
    addressField.setAccessible(true);
    var server = (Server) serverField.get(catalog);
    for (var port : server.config().ports()) addressField.set(port, address);
    catalog.start();
    server.blockUntilShutdown();
  }
}
