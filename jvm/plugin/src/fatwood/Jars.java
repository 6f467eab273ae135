package fatwood;

import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.URL;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import java.util.jar.JarFile;
import java.util.stream.Collectors;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.apache.spark.util.MutableURLClassLoader;

/** The environment's jars in Spark's class loaders. src/spark/driver_jars.hpp tells how they reach the driver's. */
final class Jars {
    private static final String INDEX = "spark.fatwood.driverJars";
    private static final String LINK = "fatwood-driver";
    static final String INITIAL_JARS = "spark.app.initial.jar.urls";

    private Jars() {}

    /** Adds a jar to the end of the loader that Spark keeps for user code. */
    static void add(File jar) throws IOException {
        MutableURLClassLoader loader = userLoader();
        if (loader == null) {
            throw new IOException("this Spark has no class loader to add " + jar.getName() + " to");
        }
        URL url = jar.toURI().toURL();
        if (!Arrays.asList(loader.getURLs()).contains(url)) {
            loader.addURL(url);
        }
    }

    /** Null on a thread that has a loader of its own making, as the Scala shell's has. */
    private static MutableURLClassLoader userLoader() {
        ClassLoader loader = Thread.currentThread().getContextClassLoader();
        while (loader != null && !(loader instanceof MutableURLClassLoader)) {
            try {
                // An executor's loader for the shell's classes hides its parent.
                loader = (ClassLoader) loader.getClass().getMethod("parentLoader").invoke(loader);
            } catch (ReflectiveOperationException ordinary) {
                loader = loader.getParent();
            }
        }
        return (MutableURLClassLoader) loader;
    }

    /** Has Spark itself send a jar to each executor, before the executor makes its plugins. */
    static void sendAtStart(SparkContext context, URI jar) {
        context.addJar(jar.toString());
        try {
            // The method's return type differs between Scala 2.12 and 2.13.
            Object jars = SparkContext.class.getMethod("listJars").invoke(context);
            context.conf().set(INITIAL_JARS, ((scala.collection.Seq<?>) jars).mkString(","));
        } catch (ReflectiveOperationException error) {
            throw new IllegalStateException(error);
        }
    }

    /** Sees to the classes that an executor needs before our plugin has run there, where fatwood started the driver. */
    static void prepareDriver(SparkContext context) throws IOException {
        if (!context.conf().contains(INDEX)) {
            return;
        }
        File index = new File(context.conf().get(INDEX));
        // A job that sets spark.jars in its code drops the index from the list.
        if (userLoader() != null) {
            add(index);
        }
        List<URI> jars = new ArrayList<>();
        try (JarFile jar = new JarFile(index)) {
            for (String path : jar.getManifest().getMainAttributes().getValue("Class-Path").split(" ")) {
                jars.add(index.toURI().resolve(path));
            }
        }
        // The job's folder also holds this plugin, and may hold Spark itself.
        String link = "/" + index.getParentFile().getName() + "/" + LINK + "/";
        prepareForExecutors(context, jars, url -> url.contains(link));
    }

    /** The same for a driver that has added these jars itself. */
    static void prepareDriver(SparkContext context, List<File> files) {
        List<URI> jars = files.stream().map(File::toURI).collect(Collectors.toList());
        prepareForExecutors(context, jars, url -> jars.stream().anyMatch(jar -> url.startsWith(jar + "!")));
    }

    private static void prepareForExecutors(SparkContext context, List<URI> jars, Predicate<String> isOurs) {
        if (context.isLocal()) {
            return;
        }
        SparkConf conf = context.conf();
        refuseLateShuffleManager(context, isOurs);
        if (isIn(isOurs, conf.get(LateSerializer.SETTING, ""))) {
            LateSerializer.withhold(conf);
        }
        // An executor makes all of its plugins before it starts the first, from the jars that Spark itself has sent.
        String plugins = conf.get("spark.plugins", "") + "," + conf.get("spark.plugins.defaultList", "");
        if (Arrays.stream(plugins.split(",")).anyMatch(name -> isIn(isOurs, name))) {
            jars.forEach(jar -> sendAtStart(context, jar));
        }
    }

    /** Executors that cannot make their shuffle manager would be launched again for ever. */
    private static void refuseLateShuffleManager(SparkContext context, Predicate<String> isOurs) {
        String manager = context.conf().get("spark.shuffle.manager", "");
        if (context.version().startsWith("3.") && isIn(isOurs, manager)
            && context.conf().get("spark.executor.extraClassPath", "").isEmpty()) {
            throw new IllegalArgumentException(
                "fatwood: Spark 3 makes its shuffle manager before it loads any job's jars, so " + manager
                + " must be installed on the workers and named in spark.executor.extraClassPath");
        }
    }

    /** Whether the class comes from the environment, and not from Spark or the job's own jars. */
    private static boolean isIn(Predicate<String> isOurs, String className) {
        String file = className.trim().replace('.', '/') + ".class";
        URL found = Thread.currentThread().getContextClassLoader().getResource(file);
        return found != null && isOurs.test(found.getPath());
    }
}
