#include "made_layers.hpp"

namespace fatwood {
namespace {

using testing::HasSubstr;

class ChangingFile : public WithLayers {
protected:
    // The writer asks whether it has the layer between its two readings.
    std::string error_after(const std::function<void()>& change) {
        const LayerRecipe recipe{"p", {input_from_disk(put("data", m_content), "data")}};
        return error_from([&] {
            write_layers({recipe}, at("layers"), m_silence, [&](const Digest&) {
                change();
                return false;
            });
        });
    }

    const std::string m_content = noise(k_frame_size + 100);
};

TEST_F(ChangingFile, GivesNoLayerEvenWhereItsSizeAndTimeStay) {
    const auto overwrite = [&] {
        const auto time = fs::last_write_time(at("data"));
        File::open(at("data"), O_WRONLY).write_at("other", k_frame_size + 1);
        fs::last_write_time(at("data"), time);
    };
    const auto shorten = [&] { fs::resize_file(at("data"), 1); };
    const auto remove = [&] { fs::remove(at("data")); };
    for (const std::function<void()>& change : std::vector<std::function<void()>>{overwrite, shorten, remove}) {
        EXPECT_THAT(error_after(change), HasSubstr("data changed while it was being packed"));
        EXPECT_TRUE(list_folder(at("layers")).empty());
    }
}

TEST_F(ChangingFile, IsNoErrorWhereItsBytesStay) {
    EXPECT_EQ(error_after([&] { replace_file(at("data"), m_content); }), "(no error)");
}

}  // namespace
}  // namespace fatwood
