"""Real architectures with few, random weights, for models that tests cannot download."""

import json

import torch
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import (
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
    return model.eval()
