"""Real architectures with few, random weights, for models that tests cannot download."""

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
