"""Real architectures with few, random weights, for models that tests cannot download."""

import json

import torch
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import (
    BitImageProcessor,
    Dinov2Config,
    Dinov2Model,
    Gemma3ImageProcessor,
    PreTrainedTokenizerFast,
    ShieldGemma2Config,
    ShieldGemma2ForImageClassification,
    ShieldGemma2Processor,
)

TEMPLATE = "{% for part in messages[0].content %}{{ part.text if part.type == 'text' else '<boi>' }}{% endfor %} answer"


def tiny_shieldgemma(folder):
    words = ["<pad>", "<unk>", "<boi>", "<eoi>", "<image>", "Yes", "No", "answer", "sexual", "violence"]
    vocabulary = Tokenizer(models.WordLevel({word: index for index, word in enumerate(words)}, "<unk>"))
    vocabulary.pre_tokenizer = pre_tokenizers.Whitespace()
    marks = {"boi_token": "<boi>", "eoi_token": "<eoi>", "image_token": "<image>"}
    tokenizer = PreTrainedTokenizerFast(tokenizer_object=vocabulary, pad_token="<pad>", extra_special_tokens=marks)
    processor = ShieldGemma2Processor(
        Gemma3ImageProcessor(size={"height": 28, "width": 28}), tokenizer, TEMPLATE, image_seq_length=4
    )
    small = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 1}
    config = ShieldGemma2Config(
        text_config=small
        | {"vocab_size": len(words), "num_key_value_heads": 1, "head_dim": 16, "initializer_range": 0.2},
        vision_config=small | {"image_size": 28, "patch_size": 14},
        mm_tokens_per_image=4,
        boi_token_index=2,
        eoi_token_index=3,
        image_token_index=4,
        initializer_range=0.2,
        yes_token_index=5,
        no_token_index=6,
    )
    torch.manual_seed(0)
    model = ShieldGemma2ForImageClassification(config).eval()
    for name, weight in model.named_parameters():
        if name.endswith("mm_input_projection_weight"):  # It starts at zero, which would hide the image.
            torch.nn.init.normal_(weight, std=0.2)
    model.save_pretrained(folder)
    processor.save_pretrained(folder)
    return model, processor


def random_siglip(folder, name="ViT-B-16-SigLIP2"):
    """The embedded moderator's architecture at full size, for timing it where the hub cannot be reached."""
    import open_clip
    from safetensors.torch import save_file

    torch.manual_seed(0)
    config = open_clip.get_model_config(name)
    config["text_cfg"]["vocab_size"] = 64
    preprocess = {"mean": [0.5] * 3, "std": [0.5] * 3, "interpolation": "bicubic", "resize_mode": "squash"}
    folder.mkdir()
    (folder / "open_clip_config.json").write_text(json.dumps({"model_cfg": config, "preprocess_cfg": preprocess}))
    model = open_clip.create_model(f"local-dir:{folder}", load_weights=False)
    save_file(model.state_dict(), folder / "open_clip_model.safetensors")
    vocabulary = Tokenizer(
        models.WordLevel({word: index for index, word in enumerate(["?", "a", "dog", "cat", "photo"])}, "?")
    )
    vocabulary.pre_tokenizer = pre_tokenizers.Whitespace()
    vocabulary.save(str(folder / "tokenizer.json"))
    (folder / "tokenizer_config.json").write_text('{"pad_token": "?"}')
    return model.eval()


def random_clip(folder, seed=0, name=None):
    """A small CLIP, or the named architecture at full size. It reads open_clip's own tokenizer."""
    import open_clip
    from safetensors.torch import save_file

    tower = {"width": 32, "layers": 2}
    config = {
        "embed_dim": 16,
        "vision_cfg": tower | {"image_size": 32, "patch_size": 8, "head_width": 16},
        "text_cfg": tower | {"context_length": 16, "vocab_size": 49408, "heads": 2},
    }
    if name:
        config = open_clip.get_model_config(name)
        config["text_cfg"] = {**tower, "context_length": 16, "vocab_size": 49408, "heads": 2}
    folder.mkdir(parents=True)
    (folder / "open_clip_config.json").write_text(json.dumps({"model_cfg": config}))
    torch.manual_seed(seed)
    model = open_clip.create_model(f"local-dir:{folder}", load_weights=False)
    save_file(model.state_dict(), folder / "open_clip_model.safetensors")
    return model.eval().requires_grad_(False)


def tiny_dinov2(folder):
    torch.manual_seed(0)
    config = Dinov2Config(hidden_size=16, num_hidden_layers=1, num_attention_heads=1, image_size=28, patch_size=14)
    model = Dinov2Model(config).eval()
    model.save_pretrained(folder)
    processor = BitImageProcessor(size={"shortest_edge": 28}, crop_size={"height": 28, "width": 28})
    processor.save_pretrained(folder)
    return model, processor


def tiny_autoencoder(folder):
    from diffusers import AutoencoderKL

    torch.manual_seed(0)
    blocks = {"down_block_types": ["DownEncoderBlock2D"] * 3, "up_block_types": ["UpDecoderBlock2D"] * 3}
    model = AutoencoderKL(block_out_channels=[8] * 3, norm_num_groups=2, **blocks).eval().requires_grad_(False)
    model.save_pretrained(folder)
    return model


def tiny_pipeline(folder):
    from diffusers import DDIMScheduler, StableDiffusionPipeline, UNet2DConditionModel
    from transformers import CLIPTextConfig, CLIPTextModel, CLIPTokenizer

    small = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
    blocks = {"down_block_types": ["DownBlock2D"], "up_block_types": ["UpBlock2D"], "block_out_channels": [8]}
    StableDiffusionPipeline(
        tiny_autoencoder(folder / "vae"),
        CLIPTextModel(CLIPTextConfig(vocab_size=2, bos_token_id=0, eos_token_id=1, **small)),
        CLIPTokenizer({"<|startoftext|>": 0, "<|endoftext|>": 1}, [], model_max_length=77),
        UNet2DConditionModel(32, norm_num_groups=2, cross_attention_dim=8, attention_head_dim=1, **blocks),
        DDIMScheduler(steps_offset=1, clip_sample=False),
        safety_checker=None,
        feature_extractor=None,
        requires_safety_checker=False,
    ).save_pretrained(folder)
