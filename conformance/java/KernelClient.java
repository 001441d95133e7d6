import io.delta.kernel.Operation;
import io.delta.kernel.Snapshot;
import io.delta.kernel.defaults.engine.DefaultEngine;
import io.delta.kernel.unitycatalog.UCCatalogManagedClient;
import io.delta.kernel.unitycatalog.UCTableIdentifier;
import io.delta.kernel.utils.CloseableIterable;
import io.delta.storage.commit.TableIdentifier;
import io.delta.storage.commit.uccommitcoordinator.UCDeltaTokenBasedRestClient;
import java.util.Map;
import java.util.Optional;
import java.util.Scanner;
import java.util.StringJoiner;
import org.apache.hadoop.conf.Configuration;

/**
 * Delta Kernel on a catalog: KernelClient URL. Each line of input is "read", "commit" or "publish", and a table's name.
 * It answers each with a line: "ok", the version and the live files; or "failed" and why.
 */
public class KernelClient {
  public static void main(String[] args) throws Exception {
    var engine = DefaultEngine.create(new Configuration());
    var catalog = new UCDeltaTokenBasedRestClient(Map.of("uri", args[0], "token", "unused"), Configuration::new);
    for (var input = new Scanner(System.in); input.hasNext(); ) {
      var verb = input.next();
      var name = input.next().split("\\.");
      try {
        var table = catalog.loadTable(new TableIdentifier(new String[] {name[0], name[1]}, name[2]));
        Snapshot snapshot =
            new UCCatalogManagedClient(catalog)
                .loadSnapshot(
                    engine,
                    table.getTableId().toString(),
                    table.getLocation(),
                    new UCTableIdentifier(name[0], name[1], name[2]),
                    Optional.empty(),
                    Optional.empty());
        long version = snapshot.getVersion();
        if (verb.equals("publish")) snapshot.publish(engine);
        if (verb.equals("commit")) {
          var transaction = snapshot.buildUpdateTableTransaction("Kernel", Operation.WRITE).withMaxRetries(3).build(engine);
          version = transaction.commit(engine, CloseableIterable.emptyIterable()).getVersion();
        }
        var answer = new StringJoiner(" ").add("ok").add(String.valueOf(version));
        for (var batch : snapshot.getScanBuilder().build().getScanFiles(engine).toInMemoryList())
          for (var file : batch.getRows().toInMemoryList()) answer.add(file.getStruct(0).getString(0));
        System.out.println(answer);
      } catch (Exception failure) {
        System.out.println("failed " + failure.toString().replace('\n', ' '));
      }
    }
    System.exit(0);
  }
}
