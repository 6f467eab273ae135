#include "wire/credentials.hpp"

#include "support.hpp"

namespace fatwood {
namespace {

using Pairs = std::vector<std::pair<std::string, std::string>>;

TEST(Credentials, AreKnownByName) {
    for (const std::string& name : split_words(R"(
             AWS_SECRET_ACCESS_KEY AWS_ACCESS_KEY_ID PGPASSWORD HF_TOKEN DB_PASS MYSQL_PWD GITHUB_PAT DB_PASSWORD_2
             DB_PASSWORD_PROD SECRET_KEY_BASE GOOGLE_CREDENTIALS_JSON apiKey --password -Dpass sessionToken
             spark.hadoop.fs.s3a.secret.key spark.hadoop.fs.s3a.bucket.logs.access.key fs.s3n.awsSecretAccessKey
             fs.azure.account.key.file.dfs.core.windows.net fs.azure.sas.cache.shop.blob.core.windows.net
             fs.azure.account.oauth2.client.secret.store.dfs.core.windows.net fs.gs.auth.service.account.private.key
             spark.authenticate.secret spark.ssl.keyStorePassword spark.sql.catalog.lake.credential
             spark.sql.catalog.lake.s3.secret-access-key spark.sql.catalog.lake.header.Authorization
             spark.kubernetes.authenticate.submission.oauthToken spark.executorEnv.DB_PASS basic.auth.user.info
             spark.redis.auth)")) {
        EXPECT_TRUE(is_credential(name, "hunter2")) << name;
        EXPECT_TRUE(names_a_credential(name)) << name;
    }
}

TEST(Credentials, WhatOnlyNamesOrDescribesOneIsNone) {
    for (const std::string& name : split_words(R"(
             PATH PWD OLDPWD TOKENIZERS_PARALLELISM KEYBOARD GIT_AUTHOR_NAME COMPASS MAX_TOKENS EOS_TOKEN SECRET_NAME
             PASSWORD_FILE TOKEN_URL PARTITION_KEY SSH_AUTH_SOCK spark.kubernetes.driver.secretKeyRef.DB_PASSWORD
             spark.kubernetes.container.image.pullSecrets spark.kubernetes.executor.secrets.db-password
             spark.kubernetes.kerberos.tokenSecret.name spark.kubernetes.authenticate.oauthTokenFile
             spark.hadoop.fs.s3a.aws.credentials.provider fs.s3a.bucket.secret.fast.upload.buffer
             fs.azure.account.auth.type.secret.dfs.core.windows.net fs.azure.sas.token.provider.type
             hadoop.security.credential.provider.path spark.sql.mapKeyDedupPolicy spark.io.encryption.keySizeBits
             spark.ssl.keyStore spark.kerberos.keytab spark.kafka.clusters.a.sasl.token.mechanism)")) {
        EXPECT_FALSE(is_credential(name, "hunter2")) << name;
    }
    for (const char* value :
         {"", "false", "{{secrets/scope/key}}", "${env:TOKEN}", "$TOKEN", "${TOKEN:-}", "Bearer ${TOKEN}", "${A}:${B}",
          "/etc/keys/gcs", "${FATWOOD_PREFIX}/key", "key.json", "arn:aws:kms:eu-west-1:1:key/a", "EMR.secret@db"}) {
        EXPECT_FALSE(is_credential("DB_PASSWORD", value)) << value;
    }
    for (const char* value : {"123456", "$ecret", "$$ABC", "${A:-hunter2}", "/k7Qx2/Lm9Zp4Rt8Vw1Yb5Nc3Hd6Jf0Gs+AeIoU"})
        EXPECT_TRUE(is_credential("DB_PASSWORD", value)) << value;
}

TEST(Credentials, AVagueNameIsJudgedByItsValue) {
    EXPECT_TRUE(is_credential("MAPS_KEY", "3f9a1c7e5b2d8046af13"));
    EXPECT_TRUE(is_credential("SLACK_WEBHOOK_URL", "https://hooks.example/T01/B02/x7Kq2Lm9Zp4Rt8Vw"));
    EXPECT_TRUE(is_credential("spark.alerts.to", "https://chat.example/api/webhooks/12/x7Kq2Lm9Zp4Rt8Vw"));
    EXPECT_FALSE(is_credential("INPUT_KEY", "events/2026/01/part-0001"));
    EXPECT_FALSE(is_credential("KMS_KEY_ID", "3f9a1c7e-5b2d-8046-af13-3f9a1c7e5b2d"));
}

TEST(Credentials, AreFoundInsideValues) {
    for (const char* value :
         {"jdbc:postgresql://db/shop?user=ann&password=b", "jdbc:sqlserver://db:1433;user=ann;password=b",
          "jdbc:oracle:thin:ann/b@db:1521/shop", "-Xmx1g -Dx.password=b", "--token b", "postgresql://ann:b@db/shop",
          "Login required username=\"ann\" password=\"b\";", "AccountName=a;AccountKey=b==", "sc://host/;token=b",
          R"({"private_key": "b"})", "https://abc@sentry.example/1", "s3a://id:a/b@bucket/x", "Bearer a1b2",
          "ghp_0123456789abcdefghijklmn", "-----BEGIN PRIVATE KEY-----"}) {
        EXPECT_TRUE(is_credential("OPTIONS", value)) << value;
    }
    for (const char* value :
         {"jdbc:sqlserver://db:1433;user=ann@shop", "jdbc:mysql://db/a?allowPublicKeyRetrieval=true&password=${PW}",
          "-Dx.password={{secrets/a/b}} -Dtoken.file=/a", "abfss://data@shop.dfs.core.windows.net/a", "https://h/?",
          "spark://a:7077,abfss://b@c/d", "git+ssh://git@host/a.git@v1", "https://ann:${PW}@host/", "https://h/a/t/b/",
          "(?i)secret|password|token", "hf_models_of_the_last_year", "Basic usage", "key=value"}) {
        EXPECT_FALSE(is_credential("OPTIONS", value)) << value;
    }
}

TEST(Credentials, LeaveAddresses) {
    for (const auto& [typed, shown] :
         Pairs{{"https://h/a.whl?sig=T#sha256=1", "https://h/a.whl#sha256=1"},
               {"https://h/a.whl?sv=1&se=2&sig=T%3D", "https://h/a.whl"},
               {"https://h/a?X-Amz-Date=1&X-Amz-Credential=T&X-Amz-Signature=T&versionId=3", "https://h/a?versionId=3"},
               {"a @ https://ann:p@ss@h/get?file=a&private_token=T ; x", "a @ https://h/get?file=a ; x"},
               {"'https://h/t/T/main' and (https://h/?key=T).", "'https://h/main' and (https://h/)."},
               {"https://a:T@h/x,https://T@i/y?token=T", "https://h/x,https://i/y"},
               {"https://proxy/https://a:T@h/", "https://proxy/https://h/"},
               {"https://h/a?se=1", "https://h/a?se=1"}}) {
        EXPECT_EQ(with_public_addresses(typed), shown);
    }
}

TEST(Credentials, NoneSurvivesWhateverSurroundsIt) {
    EXPECT_PROPERTY([] {
        const auto piece = rc::gen::element<std::string>("://", "@", ":", "/t/", "?", "#", "=", "${", "}", "{{", ":-",
                                                         "$A", "token", "s3", "http", ",", " ", "-", "\xff");
        const std::string noise = join(*rc::gen::container<Strings>(piece), "");
        const std::string secret = "Z" + *rc::gen::container<std::string>(8, rc::gen::inRange('a', 'z'));
        const auto form = *rc::gen::element<std::string>("https://ann:%@h/", "https://h/?a=b&sig=%", "x.password=%");
        const std::string text = noise + " " + replace_all(form, "%", secret) + " " + noise;
        RC_ASSERT(holds_credential(text));
        RC_ASSERT(!contains(with_credentials_masked(text, "***"), secret));
    });
}

}  // namespace
}  // namespace fatwood
