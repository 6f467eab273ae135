#include "release/publication.hpp"

#include "repository/repository.hpp"
#include "support.hpp"

namespace fatwood {
namespace {

std::string any_text() {
    return *rc::gen::container<std::string>(rc::gen::inRange<char>(1, 127));
}

TEST(StorageAddress, EachPlaceHasOneSpelling) {
    const StringMap spellings{{"hdfs:/a//b/", "hdfs:///a/b"},
                              {"HDFS://nn:8020/a", "hdfs://nn:8020/a"},
                              {"hdfs:///", "hdfs:///"},
                              {"s3a://bucket/", "s3a://bucket"},
                              {"abfss://box@account.example/a", "abfss://box@account.example/a"},
                              {"file:///a%20b/", "/a b"},
                              {"file:/a", "/a"},
                              {"/a/./b/../c:d/", "/a/c:d"}};
    for (const auto& [typed, address] : spellings) {
        EXPECT_EQ(storage_address(typed), address);
        EXPECT_EQ(storage_address(address), address);
    }
    for (const char* typed : {"", "/", "file://host/a", "gs://bucket/a*", "hdfs:///a#b", "hdfs:///$(a)", "s3a://a:b@c"})
        EXPECT_THROW(storage_address(typed), Error) << typed;
}

TEST(Publication, ReadsBackFromItsAddressAndNotAfterAnyChange) {
    EXPECT_PROPERTY([] {
        const Publication record{.environment = Digest::of(any_text()),
                                 .files = {"", any_text(), any_text(), any_text()},
                                 .target = {any_text()},
                                 .settings = {{any_text(), any_text()}},
                                 .expect = {.classes = {any_text()}}};
        std::string text = format_publication(record);
        const std::string root = *rc::gen::element("/a b", "hdfs://nn:1/publications", "gs://bucket");
        const PublishedAddress address =
            parse_published_address(root + "/" + name_of_publication(record.environment, text) + "\r\n");
        RC_ASSERT(address.root == root);
        RC_ASSERT(format_publication(parse_publication(text, address)) == text);
        text[*rc::gen::inRange<size_t>(0, text.size())] ^= 1;
        RC_ASSERT_THROWS_AS(parse_publication(text, address), Error);
    });
}

TEST(Publication, ALaterFormatAsksForAnUpgrade) {
    const std::string text = R"({"format": 2})";
    try {
        parse_publication(text, parse_published_address("/a/" + name_of_publication({}, text)));
        FAIL();
    } catch (const Error& error) {
        EXPECT_EQ(error.hint, "upgrade fatwood");
    }
}

}  // namespace
}  // namespace fatwood
