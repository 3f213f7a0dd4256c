"""The backbones that run on other libraries, against those libraries' own loading and calls."""

import json
import shutil

import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file
from torch.nn import functional

from faunabench import Compute, InputError
from faunabench.methods.backbones.cache import cached
from support.backbones import WIDTHS, build, write_aggregation

pytestmark = pytest.mark.usefixtures("own_cache")

PICTURES = np.random.default_rng(0).integers(0, 256, (2, 224, 224, 3), np.uint8)
SMALL = PICTURES[:1, :64, :64]
SETTINGS = {
    "dinov3": {},
    "bioclip": {},
    "cleandift": {"size": 128},
    "hyperfeatures-one-step": {"size": 128},
}


def normalised(pictures, mean, deviation):
    return torch.tensor((pictures / 255 - mean) / deviation).permute(0, 3, 1, 2).float()


def assert_same(features, maps):
    torch.testing.assert_close(features, maps.permute(0, 2, 3, 1), atol=1e-4, rtol=0)


def outputs_of(modules):
    outputs = []
    for module in modules:
        module.register_forward_hook(lambda _module, _inputs, output: outputs.append(output))
    return outputs


def library_inputs(folder, caption):
    from diffusers import AutoencoderKL
    from transformers import CLIPTextModel, CLIPTokenizer

    tokens = CLIPTokenizer.from_pretrained(folder / "tokenizer")(caption, padding="max_length")
    text = CLIPTextModel.from_pretrained(folder / "text_encoder")(torch.tensor([tokens.input_ids]))
    posterior = AutoencoderKL.from_pretrained(folder / "vae").encode(normalised(SMALL, 0.5, 0.5))
    return posterior.latent_dist.mean * 0.18215, text.last_hidden_state, tokens.input_ids


@pytest.mark.parametrize(
    ("name", "settings", "blocks"),
    [("dinov3", {}, [2]), ("dinov3-all", {}, [0, 1, 2]), ("dinov3", {"layers": "[1, -3]"}, [1, 0])],
)
def test_dinov3_gives_the_normed_patch_tokens(weights_of, name, settings, blocks):
    import timm

    model = timm.create_model(f"local-dir:{weights_of('dinov3')}", pretrained=True).eval()
    outputs = outputs_of(model.blocks)
    model(normalised(PICTURES[:, :96], model.pretrained_cfg["mean"], model.pretrained_cfg["std"]))
    tokens = torch.cat([model.norm(outputs[block])[:, 5:] for block in blocks], dim=-1)
    features = build(name, weights_of("dinov3"), **settings).features(PICTURES[:, :96])
    assert_same(features, tokens.mT.unflatten(2, (6, 14)))


def test_bioclip_gives_the_last_four_blocks_whatever_came_before(weights_of):
    import open_clip

    tower = open_clip.create_model(f"local-dir:{weights_of('bioclip')}").visual.eval()
    outputs = outputs_of(tower.transformer.resblocks[1:])
    tower(normalised(PICTURES, tower.preprocess_cfg["mean"], tower.preprocess_cfg["std"]))
    backbone = build("bioclip", weights_of("bioclip"))
    assert backbone.features(PICTURES[:, :48]).shape == (2, 3, 14, 4 * 64)
    tokens = torch.cat(outputs, dim=-1)[:, 1:]
    assert_same(backbone.features(PICTURES), tokens.mT.unflatten(2, (14, 14)))


def test_cleandift_gives_the_second_rising_block_at_time_261(weights_of):
    from diffusers import UNet2DConditionModel

    folder = weights_of("cleandift")
    unet = UNet2DConditionModel.from_config(UNet2DConditionModel.load_config(folder / "unet"))
    unet.load_state_dict(load_file(folder / "cleandift_sd21_unet.safetensors"))
    outputs = outputs_of([unet.up_blocks[1]])
    latents, text, tokens = library_inputs(folder, "dog")
    assert tokens[-1] == 0, "version 2 pads with an exclamation mark"
    unet(latents, 261, text)
    backbone = build("cleandift-species", folder, size=64).uncached
    assert_same(backbone.for_species(["dog"]).features(SMALL), outputs[0])


def test_hyperfeatures_sum_the_chosen_steps_of_the_inversion(weights_of, tmp_path):
    from diffusers import DDIMScheduler, UNet2DConditionModel

    folder = shutil.copytree(weights_of("hyperfeatures"), tmp_path / "weights")
    write_aggregation(folder / "aggregation_network.pt", 4, [3, 0])
    tensors = torch.load(folder / "aggregation_network.pt")["aggregation_network"]
    unet = UNet2DConditionModel.from_pretrained(folder / "unet")
    outputs = outputs_of(resnet.conv2 for block in unet.up_blocks for resnet in block.resnets)
    scheduler = DDIMScheduler(beta_start=0.00085, beta_end=0.012, beta_schedule="scaled_linear")
    latents, text, _ = library_inputs(folder, "")
    clean = latents
    for time, following in [(-1, 0), (0, 250), (250, 500), (500, 750)]:
        noise = unet(latents, time, text).sample
        if time >= 0:
            signal = scheduler.alphas_cumprod[time]
            clean = (latents - (1 - signal).sqrt() * noise) / signal.sqrt()
        latents = scheduler.add_noise(clean, noise, torch.tensor([following]))

    def convolve(maps, layer, name):
        kernel, scale, bias = (
            tensors[f"bottleneck_layers.{layer}.0.{name}.{part}"]
            for part in ("weight", "norm.weight", "norm.bias")
        )
        return functional.group_norm(
            functional.conv2d(maps, kernel, padding="same"), 32, scale, bias
        )

    expected = 0
    for index, output in enumerate(outputs[:12] + outputs[36:]):
        maps, layer = functional.interpolate(output, 8, mode="bilinear"), index % 12
        inner = convolve(convolve(maps, layer, "conv1").relu(), layer, "conv2").relu()
        projected = (convolve(inner, layer, "conv3") + convolve(maps, layer, "shortcut")).relu()
        expected = expected + tensors["mixing_weights"].softmax(0)[index] * projected
    assert_same(build("hyperfeatures", folder, size=64, steps=4).uncached.features(SMALL), expected)


@pytest.mark.parametrize("name", SETTINGS)
def test_crops_of_any_shape_and_reduced_precision(weights_of, name):
    exact, reduced = (
        build(name, weights_of(name), Compute(precision=precision), **SETTINGS[name])
        for precision in ("fp32", "bf16")
    )
    crops, cells = [PICTURES[0, :48], PICTURES[1, :, :16]], np.array([[41, 0], [13, 5]])
    features, rough = (each.sparse_features(crops, cells) for each in (exact, reduced))
    assert (features.shape[:2], rough.dtype) == ((2, 2), torch.float32)
    assert not torch.equal(features, rough)
    assert functional.cosine_similarity(features, rough, dim=-1).min() > 0.98
    assert cached(exact).key(SMALL[0]) != cached(reduced).key(SMALL[0])


def test_a_finer_grid_is_averaged_into_the_cells_of_a_crop(weights_of):
    backbone = build("hyperfeatures-one-step", weights_of("hyperfeatures"), size=128)
    crop = PICTURES[0, :64]
    rows, columns, _ = backbone.features(crop[None])[0].shape
    assert (rows, columns) == (8, 32)
    centres = np.stack(np.meshgrid(np.arange(columns) + 0.5, np.arange(rows) + 0.5), axis=-1)
    backbone.uncached.features = lambda _: torch.tensor(centres * (224 / columns, 64 / rows))[None]
    picked = backbone.sparse_features([crop], np.array([[14 + 3, 28 + 10]]))[0]
    np.testing.assert_allclose(picked, [[56, 24], [168, 40]], atol=0.2)


def test_the_caption_names_the_known_species(weights_of):
    folder = weights_of("cleandift")
    plain, named = (build(name, folder, size=64) for name in ("cleandift", "cleandift-species"))
    assert named.for_species(["zebra", "Polar_bear", "zebra"]).caption == "polar bear and zebra"
    assert named.caption == plain.for_species(["dog"]).caption == ""
    for species in ([], ["unknown"], [""]):
        assert named.for_species(species).key(SMALL[0]) == plain.key(SMALL[0])
    assert not torch.equal(named.features(SMALL), named.for_species(["dog"]).features(SMALL))
    assert named.for_species(["{0} " + "x" * 500]).features(SMALL).shape == (1, 4, 4, WIDTHS[2])


@pytest.mark.parametrize(
    ("name", "file", "fault"),
    [
        ("dinov3", "model.safetensors", "missing"),
        ("bioclip", "open_clip_pytorch_model.bin", "missing"),
        ("cleandift", "cleandift_sd21_unet.safetensors", "surplus"),
        ("cleandift", "vae/diffusion_pytorch_model.safetensors", "missing"),
        ("cleandift", "text_encoder/model.safetensors", "missing"),
        ("cleandift", "text_encoder/model.safetensors", "damaged"),
        ("hyperfeatures", "aggregation_network.pt", "missing"),
    ],
)
def test_weights_load_strictly(weights_of, tmp_path, name, file, fault):
    path = shutil.copytree(weights_of(name), tmp_path / "weights") / file
    load, save = (load_file, save_file) if "safetensors" in file else (torch.load, torch.save)
    content = load(weights_of(name) / file)
    tensors = content.get("aggregation_network", content)
    if fault == "missing":
        del tensors[max(tensors)]
    else:
        tensors["more"] = torch.zeros(1)
    save(content, path)
    if fault == "damaged":
        path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(InputError, match=f"{path.name}.*{fault}"):
        build(name, tmp_path / "weights")


def test_an_aggregation_network_for_other_steps_or_another_model_is_refused(weights_of, tmp_path):
    folder = shutil.copytree(weights_of("hyperfeatures"), tmp_path / "weights")
    with pytest.raises(InputError, match="steps=50, not 1"):
        build("hyperfeatures-one-step", folder / "aggregation_network.pt")
    write_aggregation(folder / "other.pt", 1, [0], model_id="stabilityai/stable-diffusion-2-1-base")
    with pytest.raises(InputError, match="holds Stable Diffusion v1"):
        build("hyperfeatures-one-step", folder / "other.pt")

    class MakesAFolder:
        def __reduce__(self):
            return shutil.copytree, (str(folder / "tokenizer"), str(tmp_path / "made"))

    write_aggregation(folder / "other.pt", 1, [0], prompt=MakesAFolder())
    with pytest.raises(InputError, match="more than tensors"):
        build("hyperfeatures-one-step", folder / "other.pt")
    assert not (tmp_path / "made").exists()


@pytest.mark.parametrize(
    ("name", "file", "config"),
    [
        ("dinov3", "config.json", {"architecture": "resnet18"}),
        ("dinov3", "config.json", []),
        (
            "bioclip",
            "open_clip_config.json",
            {"model_cfg": {"vision_cfg": {"timm_model_name": "x"}}},
        ),
    ],
)
def test_another_models_configuration_is_refused(weights_of, tmp_path, name, file, config):
    folder = shutil.copytree(weights_of(name), tmp_path / "weights")
    (folder / file).write_text(json.dumps(config))
    with pytest.raises(InputError, match=file):
        build(name, folder)
