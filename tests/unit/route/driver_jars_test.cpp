#include "route/driver_jars.hpp"

#include "binary/zip.hpp"
#include "support.hpp"

namespace fatwood {
namespace {

TEST(ClassPathJar, AnyListReadsBackFromLinesThatJavaAccepts) {
    EXPECT_PROPERTY([] {
        const auto urls = *rc::gen::container<Strings>(rc::gen::container<std::string>(rc::gen::inRange('a', 'z')));
        const std::string jar = class_path_jar(urls);
        const ZipReader zip(jar);
        const std::string manifest = zip.read(*zip.find("META-INF/MANIFEST.MF"), jar.size());
        for (const std::string& line : split_lines(manifest)) RC_ASSERT(line.size() <= 72U);
        RC_ASSERT(replace_all(manifest, "\r\n ", "") ==
                  "Manifest-Version: 1.0\r\nClass-Path: " + join(urls, " ") + "\r\n");
    });
}

}  // namespace
}  // namespace fatwood
