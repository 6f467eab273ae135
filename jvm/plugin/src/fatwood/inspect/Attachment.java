package fatwood.inspect;

import fatwood.Roster;
import fatwood.Seal;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkEnv;
import org.apache.spark.api.plugin.DriverPlugin;
import org.apache.spark.internal.plugin.PluginEndpoint;
import org.apache.spark.internal.plugin.PluginMessage;
import org.apache.spark.rpc.RpcEnv;
import org.apache.spark.util.RpcUtils;
import scala.reflect.ClassTag$;

/**
 * Stands in for the plugin on the driver of an attached session: it hands out the secrets, and hears of executors that
 * cannot be set up. Its address in Spark's RPC is random, and only tasks carry it.
 */
final class Attachment implements DriverPlugin {
    private final SparkContext context;
    private final Roster roster;
    private final byte[] secrets;

    private Attachment(SparkContext context, String secrets) {
        this.context = context;
        this.secrets = secrets.getBytes(StandardCharsets.UTF_8);
        roster = Roster.of(context);
    }

    /** The secrets are lines of "NAME=text". Returns the address. */
    static String serve(SparkContext context, String secrets) {
        String address = "fatwood-" + UUID.randomUUID();
        RpcEnv rpc = context.env().rpcEnv();
        DriverPlugin attachment = new Attachment(context, secrets);
        rpc.setupEndpoint(
            address, new PluginEndpoint(new scala.collection.immutable.Map.Map1<>(address, attachment), rpc));
        return address;
    }

    /** A message is the executor's id, its host, a kind, and a public key or a failure. */
    @Override
    public Object receive(Object message) throws Exception {
        String[] parts = (String[]) message;
        Roster.requireKnown(context, parts[0]);
        if (parts[2].equals("secrets")) {
            return Seal.close(secrets, parts[3]);
        }
        roster.drop(parts[0], parts[1], parts[3]);
        return new byte[0];
    }

    /** On an executor. An empty address has none. */
    static Map<String, String> secretsAt(String address) throws Exception {
        Map<String, String> secrets = new HashMap<>();
        if (!address.isEmpty()) {
            Seal seal = new Seal();
            byte[] lines = seal.open(ask(address, "secrets", seal.publicKey()));
            for (String line : new String(lines, StandardCharsets.UTF_8).split("\n")) {
                secrets.put(line.substring(0, line.indexOf('=')), line.substring(line.indexOf('=') + 1));
            }
        }
        return secrets;
    }

    /** On an executor, which gets no task afterwards. */
    static void reportFailure(String address, String cause) { ask(address, "failed", cause); }

    private static byte[] ask(String address, String kind, String text) {
        SparkEnv spark = SparkEnv.get();
        String[] message = {spark.executorId(), NodeCall.host(), kind, text};
        return (byte[]) RpcUtils.makeDriverRef(address, spark.conf(), spark.rpcEnv())
            .askSync(new PluginMessage(address, message), ClassTag$.MODULE$.Object());
    }
}
