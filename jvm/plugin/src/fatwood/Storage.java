package fatwood;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsCreateModes;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.io.IOUtils;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.spark.SparkConf;
import org.apache.spark.deploy.SparkHadoopUtil;

/** A folder in a Hadoop file system, reached with Spark's own settings and credentials. */
final class Storage {
    static final int BUFFER = 1 << 20;
    static final FsPermission OWNER_ONLY = new FsPermission("600");
    /** Stands for the folder in which Spark keeps this user's .sparkStaging. */
    private static final String HOME = "~/";

    final FileSystem files;
    final Path root;
    private final boolean isPrivate;

    Storage(String address, SparkConf conf) throws IOException {
        Configuration hadoop = SparkHadoopUtil.get().newConfiguration(conf);
        isPrivate = address.startsWith(HOME);
        Path path = isPrivate ? new Path(home(conf, hadoop), address.substring(HOME.length())) : new Path(address);
        files = path.getFileSystem(hadoop);
        root = files.makeQualified(path);
    }

    private static Path home(SparkConf conf, Configuration hadoop) throws IOException {
        String staging = conf.get("spark.yarn.stagingDir", "");
        return staging.isEmpty() ? FileSystem.get(hadoop).getHomeDirectory()
                                 : new Path(staging, UserGroupInformation.getCurrentUser().getShortUserName());
    }

    Path path(String name) { return new Path(root, name); }

    void create() throws IOException {
        if (isPrivate && !files.exists(root)) {
            FileSystem.mkdirs(files, root, new FsPermission("700"));
        }
    }

    FsPermission usualMode() {
        return FsCreateModes.applyUMask(FsPermission.getFileDefault(), FsPermission.getUMask(files.getConf()));
    }

    /** For a file that was put there while its source was private. */
    void openUp(String name, FsPermission mode) throws IOException {
        if (mode.toShort() != OWNER_ONLY.toShort()
            && files.getFileStatus(path(name)).getPermission().toShort() == OWNER_ONLY.toShort()) {
            files.setPermission(path(name), mode);
        }
    }

    void write(String name, InputStream content) throws IOException { write(name, content, usualMode()); }

    /** The file appears whole or not at all. One that another writer has put there meanwhile will do. */
    void write(String name, InputStream content, FsPermission mode) throws IOException {
        Path target = path(name);
        Path partial = new Path(target.getParent(), ".partial-" + UUID.randomUUID());
        try {
            OutputStream output = files.create(partial, mode, false, BUFFER, files.getDefaultReplication(partial),
                files.getDefaultBlockSize(partial), null);
            IOUtils.copyBytes(content, output, BUFFER, true);
            if (!files.rename(partial, target)) {
                throw new IOException("cannot rename " + partial + " to " + target);
            }
        } catch (IOException error) {
            if (files.exists(partial)) {
                files.delete(partial, false);
            }
            if (!files.exists(target)) {
                throw error;
            }
        }
    }
}
