# ---
# jupyter:
#   jupytext:
#     text_representation:
#       extension: .py
#       format_name: percent
#       format_version: '1.3'
#       jupytext_version: 1.19.8
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown] slideshow={"slide_type": "slide", "title": "What is inside RoBERTa, and what can it learn in a few minutes?", "text": "- Follow a story from text to tokens, to vectors, to 90 logits\n- Compute self-attention, and say what else a Transformer block holds\n- Fine-tune roberta-base: go on training it, on Reuters\n- Read learning curves, and compare the result fairly with TF-IDF"}
# # 11 · Fine-tuning RoBERTa
#
# So far our losses have trained only a small network on fixed features. The paper does more: it
# takes RoBERTa, a network that has already learnt a great deal of English, and goes on training
# it on Reuters. That is called **fine-tuning** (ファインチューニング). **What is inside RoBERTa,
# and how much can it learn about Reuters in a few minutes on your laptop?**
#
# By the end of this lesson you can
#
# - follow a story from text to tokens, to vectors, to 90 logits;
# - compute self-attention, and say what else a Transformer block holds;
# - write the paper's model and its training loop, and fine-tune roberta-base with ASLWC;
# - read learning curves, and compare the result fairly with TF-IDF.

# %% [markdown] slideshow={"slide_type": "notes"}
# About 65 minutes, and 25 more for the exercises. The lesson needs Reuters and about 2 GB of free
# memory, and downloads roberta-base (500 MB) the first time.
# [日本語のまとめ](#日本語のまとめ)

# %% slideshow={"slide_type": "skip"}
import copy
import re
import sys
import textwrap
from dataclasses import replace

if "google.colab" in sys.modules:  # on Colab, upload the course first: see docs/colab.md
    get_ipython().run_line_magic("pip", "install --quiet mltc_course-*.whl")

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import torch
import transformers
from torch import nn
from tqdm.auto import tqdm

from mltc_course import corpora, encoders, losses, metrics, plots, recipes, results, training
from mltc_course.exercises import lesson11
from mltc_course.model import Classifier
from mltc_course.significance import difference_interval, randomization_test

plots.use_style()
transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()

# %% [markdown] slideshow={"slide_type": "slide", "title": "A tokenizer cuts a text into pieces from a fixed list"}
# ## From text to tokens
#
# RoBERTa comes in two pieces, both from Hugging Face's library `transformers`. The **tokenizer** (トークナイザ)
# cuts a text into **tokens** (トークン), pieces from a fixed list of about 50,000. The **encoder** (エンコーダ)
# is the network that reads them.

# %% slideshow={"slide_type": "-", "caption": "The pieces are **tokens**, and the **encoder** reads them. `\u0120` stands for a space."}
corpus = corpora.load("reuters")
tokenizer, encoder = encoders.load("FacebookAI/roberta-base")
headline = "BAHIA COCOA REVIEW"  # Reuters-21578, training/1
print(tokenizer.tokenize(headline), tokenizer.tokenize(headline.lower()), sep="\n")

# %% [markdown] slideshow={"slide_type": "fragment", "text": "> `COCOA` is three tokens, and `cocoa` is one. So we put capitals into lower case."}
# A common word is one token, and a rare one is built from several. (`Ġ` stands for a space.)
# `COCOA`, the word that gives the topic, is cut into pieces, while `cocoa` is one token. So we will
# put words in capitals into lower case.

# %% [markdown] slideshow={"slide_type": "slide", "title": "Padding makes a batch, and a mask says what is real"}
# The tokenizer turns each token into its number in the list. Here are two texts as one batch.

# %% slideshow={"slide_type": "-", "caption": "Above, the tokens' numbers: 0 is the start, 2 the end, and 1 the **padding**.<br>Below, the **mask**."}
example = tokenizer([headline.lower(), "Oil rose"], padding=True, return_tensors="pt")
print(example["input_ids"], example["attention_mask"], sep="\n")

# %% [markdown] slideshow={"slide_type": "notes"}
# The numbers 0 and 2 are the tokens `<s>` and `</s>`, which mark a text's start and end.
# A tensor must be a rectangle, so the shorter text is
# filled with 1s. This is **padding** (パディング), and the **mask** (マスク) says which positions
# are real.

# %% [markdown] slideshow={"slide_type": "slide", "title": "Each token starts as a vector of 768 numbers", "text": "```python\nsentence = \"oil executives see gradual rise in prices\"\nids = tokenizer(sentence, return_tensors=\"pt\")[\"input_ids\"]\nX = encoder.embeddings(ids)[0]\n```"}
# ## Self-attention
#
# Take the headline "oil executives see gradual rise in prices". The encoder first looks up a vector
# of 768 numbers for each token, its **embedding** (埋め込み), and adds a vector for its position.

# %% slideshow={"slide_type": "-", "caption": "The vector is the token's **embedding**, plus a vector for its position."} tags=["slide-output-only"]
sentence = "oil executives see gradual rise in prices"  # Reuters-21578, training/10228
ids = tokenizer(sentence, return_tensors="pt")["input_ids"]
X = encoder.embeddings(ids)[0]
print("(tokens, width) =", tuple(X.shape))

# %% [markdown] slideshow={"slide_type": "fragment", "text": "> Oil prices, or cooking oil? So far, `oil` knows nothing about its neighbours."}
# At this point the vector for `oil` knows nothing about its neighbours. Is the story about oil
# prices, or about cooking oil? To decide, the token must collect information from the other tokens.

# %% [markdown] slideshow={"slide_type": "slide", "title": "Self-attention lets a token collect from the others", "text": "| Each token gets | which says |\n|---|---|\n| a **query** | what it looks for |\n| a **key** | what it can be found by |\n| a **value** | what it passes on |", "caption": "The better the query of `oil` matches the key of `prices`,<br>the more of the value of `prices` goes into the new vector for `oil`."}
# **Self-attention** (自己注意) does that with a weighted mean. Three linear layers give each token
# three short vectors:
#
# - a *query*: what this token looks for;
# - a *key*: what it can be found by;
# - a *value*: what it passes on.
#
# The larger the dot product of the query of `oil` with the key of `prices`, the more of the value of
# `prices` goes into the new vector for `oil`.

# %% [markdown] slideshow={"slide_type": "slide", "title": "The new vector is a weighted mean of the values", "caption": "$Q$, $K$ and $V$ hold the queries, keys and values, a row for each token.<br>The softmax makes each row of $A$ positive, with a sum of 1."}
# Put the queries, keys and values in the rows of $Q$, $K$ and $V$, each 64 numbers wide. Then
#
# $$A = \operatorname{softmax}\left(\frac{QK^\top}{\sqrt{64}}\right), \qquad \text{output} = AV$$
#
# The *softmax* takes $e^x$ of each entry, and divides each row by its sum. So each row of $A$ holds
# positive weights that add up to 1. Dividing by $\sqrt{64}$ keeps the dot products small.


# %% slideshow={"slide_type": "-"}
def attention(Q, K, V):  # each (tokens, 64)
    A = torch.softmax(Q @ K.T / 64**0.5, dim=1)  # (tokens, tokens)
    return A, A @ V


# %% [markdown] slideshow={"slide_type": "slide", "title": "RoBERTa runs twelve attention heads side by side", "text": "$$\\text{output} = \\big[\\,A_1V_1 \\;\\; A_2V_2 \\;\\; \\cdots \\;\\; A_{12}V_{12}\\,\\big] \\qquad 12 \\times 64 = 768$$\n\nWe give our `attention` the weights of RoBERTa's first layer, and compare:"}
# RoBERTa does this twelve times side by side, with different weights. Each is an *attention head*,
# and their outputs are joined: 12 × 64 = 768. We borrow the weights of its first self-attention
# step, and check our result against its own.

# %% slideshow={"slide_type": "-"} tags=["slide-output-only"]
theirs = encoder.encoder.layer[0].attention.self
Qs, Ks, Vs = (linear(X).split(64, dim=1) for linear in (theirs.query, theirs.key, theirs.value))
weights, outputs = zip(*map(attention, Qs, Ks, Vs), strict=True)  # one of each for every head
same = torch.allclose(torch.cat(outputs, dim=1), theirs(X[None])[0][0], atol=1e-4)
print(f"{len(weights)} attention heads; the same output as RoBERTa's: {same}")

# %% slideshow={"slide_type": "slide", "title": "Attention can reach a neighbour or a distant word", "caption": "Read along a row. We chose three heads that are easy to read, and most are not."} jupyter={"source_hidden": true} mystnb={"image": {"alt": "Three heat maps of attention weights for the headline, each nine tokens square. In head 12 nearly all of each token's weight is on the token before it, and in head 10 on the token after it. In head 4 the weights are spread out, and oil gives its largest to prices."}}
# Draw the weights of three attention heads.
tokens = [token.removeprefix("Ġ") for token in tokenizer.convert_ids_to_tokens(ids[0])]
shown = {12: "the token before", 10: "the token after", 4: "related words"}
fig, axes = plt.subplots(1, 3, figsize=(9.2, 3.9), sharey=True)
for ax, (number, finding) in zip(axes, shown.items(), strict=True):
    image = ax.imshow(weights[number - 1].detach(), cmap="Blues", vmin=0, vmax=1)
    ax.set_xticks(range(len(tokens)), tokens, rotation=90)
    ax.set_title(f"Head {number}: {finding}", fontsize=11, fontweight="normal")
axes[0].set_yticks(range(len(tokens)), tokens)
axes[0].set_ylabel("the token that looks (query)")
axes[1].set_xlabel("the token that is looked at (key)")
fig.colorbar(image, ax=axes, label="weight", shrink=0.8)
fig.suptitle("Each attention head looks for something different", x=0.01, ha="left")
plt.show()
print(f"head 4, from oil to prices: {weights[3][1, 7]:.2f}")
assert same and weights[3][1].argmax() == 7, "the figure no longer shows what the text says"

# %% [markdown] slideshow={"slide_type": "notes"}
# Read along a row. Heads 12 and 10 look at a token's two neighbours. In head 4, `oil` gives its
# largest weight to `prices`, six tokens away. We chose three heads that are easy to read, and most
# are not. In a batch, the mask sets the weights on the padding to 0.

# %% [markdown] slideshow={"slide_type": "slide", "title": "RoBERTa is a stack of twelve Transformer blocks"}
# ### One block
#
# A **Transformer** (トランスフォーマー) encoder is a stack of blocks of this form. RoBERTa has twelve, each with
# its own attention heads. People call them "layer 1" to "layer 12", although each holds several linear layers.

# %% slideshow={"slide_type": "-", "caption": "With a residual connection, each part only has to learn a correction.<br>People call the blocks \u201clayer 1\u201d to \u201clayer 12\u201d."} jupyter={"source_hidden": true} mystnb={"image": {"alt": "A flow diagram of one block. Token vectors pass through self-attention, an add-and-normalise step, a feed-forward network and a second add-and-normalise step. A curved arrow carries the input of each of the two main steps around it, to the addition."}}
# Draw one Transformer block.
ax = plots.diagram(9.2, 2.3, "A block mixes the tokens, and then works on each token alone")
steps = [
    ("vectors in\n(tokens, 768)", plots.GREY),
    ("self-attention,\nthen linear", plots.BLUE),
    ("add and\nnormalise", plots.GREY),
    ("feed-forward\n768→3072→768", plots.GREEN),
    ("add and\nnormalise", plots.GREY),
    ("vectors out\n(tokens, 768)", plots.GREY),
]
xs = np.linspace(0.7, 8.5, 6)
boxes = [plots.box(ax, x, 0.8, *step, width=1.28) for x, step in zip(xs, steps, strict=True)]
for k in range(5):
    plots.arrow(ax, boxes[k], boxes[k + 1])
curve = {"arrowstyle": "-|>", "color": plots.GREY, "lw": 1.5, "connectionstyle": "arc3,rad=-0.35"}
for k, job in [(1, "between tokens"), (3, "each token alone")]:
    ax.annotate("", (xs[k + 1] - 0.15, 1.16), (xs[k - 1] + 0.15, 1.16), arrowprops=curve)
    ax.text(xs[k], 1.8, "residual connection", ha="center")
    ax.text(xs[k], 0.18, job, ha="center", fontweight="bold")
plt.show()

# %% [markdown] slideshow={"slide_type": "notes"}
# The *feed-forward* part is a two-layer network like lesson 07's. A *residual connection* adds each
# part's output to its input, so a part only has to learn a correction. *Layer normalisation* then
# rescales each vector, which keeps twelve blocks stable.

# %% [markdown] slideshow={"slide_type": "slide", "title": "Which word is hidden, and how do you know?", "text": "\u201cOPEC cut output, and the price of `<mask>` rose.\u201d\n\n\u201cGhana's farmers harvested more `<mask>` beans this year.\u201d", "answer": "Oil, and cocoa. Grammar is not enough: you must know that OPEC goes with oil, and Ghana with cocoa."}
# ### What pretraining taught it
#
# The weights come from **pretraining** (事前学習) on 160 GB of English with no labels. Some tokens
# were hidden, and the network learnt to guess them: *masked language modelling*. We can still ask it.
# (`<mask>` is the hidden token, and is not related to the padding mask.)

# %% slideshow={"slide_type": "slide", "title": "Pretraining taught RoBERTa to guess hidden words", "caption": "Masked language modelling, on 160 GB of English with no labels"} tags=["slow", "slide-output-only"]
texts = ["OPEC cut output, and the price of <mask> rose."]
texts += ["Ghana's farmers harvested more <mask> beans this year."]
guesses = transformers.pipeline("fill-mask", encoder.name_or_path, device="cpu")(texts)
for text, (best, *_) in zip(texts, guesses, strict=True):
    print(f"{text:55} →{best['token_str']}, p = {best['score']:.1f}")

# %% [markdown] slideshow={"slide_type": "fragment", "text": "> So **fine-tuning** has to teach it only what our topics mean."}
# To guess well, it had to learn that OPEC goes with oil, and Ghana with cocoa. So fine-tuning has
# to teach it only what our topics mean.

# %% [markdown] slideshow={"slide_type": "slide", "title": "The mean of the token vectors becomes 90 logits"}
# ## From vectors to 90 logits
#
# The encoder gives a vector for each token, and we want one for the story. The paper does not say
# how it gets there. We take the mean over the real tokens. Then the **classification head** (分類ヘッド),
# a network of two linear layers, gives a logit for each topic.

# %% slideshow={"slide_type": "-", "caption": "The **classification head** is two new linear layers. AdamW and RAdam are optimizers.<br>Taking the mean is our choice: the paper does not say what it does."} jupyter={"source_hidden": true} mystnb={"image": {"alt": "A flow diagram. Token ids pass through the frozen embeddings and layers 1 to 8, then the trained layers 9 to 12, a mean over tokens and a two-layer classification head, to give 90 logits. The tensor shape is written under each step."}}
# Draw the whole model.
ax = plots.diagram(9, 1.9, "In our quick run, only four layers and the classification head learn")
steps = [  # the box, its colour, who trains it, the shape that it gives
    ("tokenizer", plots.GREY, "", "(batch, tokens)"),
    ("embeddings,\nlayers 1 to 8", plots.GREY, "frozen", "(batch, tokens, 768)"),
    ("layers\n9 to 12", plots.BLUE, "AdamW", "(batch, tokens, 768)"),
    ("mean over\ntokens", plots.GREY, "", "(batch, 768)"),
    ("classification\nhead", plots.ORANGE, "RAdam", "(batch, 90)"),
]
boxes = []
for x, (name, colour, optimizer, shape) in zip(np.linspace(0.8, 8.2, 5), steps, strict=True):
    boxes.append(plots.box(ax, x, 1, name, colour, width=1.35, height=0.8))
    ax.text(x, 1.52, optimizer, ha="center", fontweight="bold")
    ax.text(x, 0.3, shape, ha="center")
for k in range(4):
    plots.arrow(ax, boxes[k], boxes[k + 1])
plt.show()

# %% [markdown] slideshow={"slide_type": "slide", "title": "To fit a laptop, we train much less than the paper", "text": "| | the paper | our quick run |\n|---|---|---|\n| layers trained | all twelve | 9 to 12 |\n| training stories | all | 2,000, cut to 24 tokens |\n| epochs | 50 | 1 |\n| time on a CPU | days | minutes |", "caption": "We **freeze** the lower layers, which then need no gradients."}
# Ordinary fine-tuning, as in the paper, trains all twelve layers on every story. That takes hours
# on a CPU, or days for the paper's 50 epochs. So we **freeze** (凍結) the lower layers, which then
# need no gradients, and train for one epoch, on the first 24 tokens of each of 2,000 stories. We
# score 150 validation and 500 test stories.

# %% [markdown] slideshow={"slide_type": "notes"}
# The course keeps a run's hyperparameters in a *recipe*; those below, and the figure's two
# optimizers, are explained as we use them. With a GPU you can later set
# `QUICK = False`, and run the notebook again for the paper's recipe. The text describes the quick run.

# %% slideshow={"slide_type": "skip"}
QUICK = True
recipe, parts = recipes.get("paper"), [corpus.train, corpus.validation, corpus.test]
if QUICK:
    recipe = replace(recipe, epochs=1, max_tokens=24, frozen_layers=8, batch_size=8)
    recipe = replace(recipe, encoder_rate=2e-4, warm_up=0.1, lower_capitals=True, last_bias=-2.0)
    shuffle, sizes = np.random.RandomState(0).permutation, (2000, 150, 500)
    parts = [part.select(shuffle(len(part))[:n]) for part, n in zip(parts, sizes, strict=True)]
train, validation, test = parts


# %% [markdown] slideshow={"slide_type": "slide", "title": "The model is an encoder, a mean and a head", "text": "```python\ndef forward(self, input_ids, attention_mask):              # both (batch, tokens)\n    vectors = self.encoder(input_ids, attention_mask).last_hidden_state\n    real = attention_mask[:, :, None]                      # 0 on the padding\n    story = (vectors * real).sum(dim=1) / real.sum(dim=1)  # (batch, 768)\n    return self.head(story)                                # (batch, 90)\n```", "caption": "The `forward` method of the lesson's `TopicModel`"}
# A PyTorch model can be a class: `__init__` makes the parts, and `forward` says how data flows
# through them. **Dropout** (ドロップアウト) sets a random tenth of the numbers to 0 during training, so
# that the model cannot depend on any one of them. The last layer's biases start at −2, a probability
# of 0.12, since most answers are "no".


# %% slideshow={"slide_type": "skip"}
class TopicModel(nn.Module):
    def __init__(self):
        super().__init__()
        self.encoder = copy.deepcopy(encoder)  # a copy, so that we can start again
        if recipe.frozen_layers:
            self.encoder.embeddings.requires_grad_(False)
            self.encoder.encoder.layer[: recipe.frozen_layers].requires_grad_(False)
        hidden, last = nn.Linear(768, 512), nn.Linear(512, 90)
        nn.init.constant_(last.bias, recipe.last_bias)
        self.head = nn.Sequential(nn.Dropout(0.1), hidden, nn.ReLU(), nn.Dropout(0.1), last)

    def forward(self, input_ids, attention_mask):  # both (batch, tokens)
        vectors = self.encoder(input_ids, attention_mask).last_hidden_state  # (batch, tokens, 768)
        real = attention_mask[:, :, None]  # 0 on the padding
        story = (vectors * real).sum(dim=1) / real.sum(dim=1)  # (batch, 768)
        return self.head(story)  # (batch, 90)


# %% [markdown] slideshow={"slide_type": "slide", "title": "Where would you look for this bug?", "text": "With dropout off, a story gets one set of logits alone. In a batch with longer stories, it gets quite another.", "answer": "At the mask. In a batch the story is padded. Either the encoder was not given the mask, or the mean was taken over the padding too."}
# Three helpers connect the model to texts. `model.eval()` switches dropout off.

# %% slideshow={"slide_type": "skip"}
device = training.device()  # a GPU if one works, and otherwise the CPU


def tokenize(texts):
    if recipe.lower_capitals:  # the pattern finds words of two or more capitals
        texts = [re.sub(r"\b[A-Z]{2,}\b", lambda word: word[0].lower(), text) for text in texts]
    cut = {"truncation": True, "max_length": recipe.max_tokens}
    return tokenizer(texts, padding=True, return_tensors="pt", **cut).to(device)


@torch.no_grad()  # we do not train here, so keep no record for gradients
def logits_of(model, texts):
    batches = [texts[start : start + 32] for start in range(0, len(texts), 32)]
    return torch.cat([model.eval()(**tokenize(batch)) for batch in batches]).cpu().numpy()


def micro_f1_of(model, part):  # a logit of 0 is a probability of 0.5
    return metrics.f1(part.labels, logits_of(model, part.texts) >= 0, "micro")


# %% slideshow={"slide_type": "skip"} jupyter={"source_hidden": true}
# Check that this is the model that the package trains: the same weights give the same logits.
def largest_difference_from_the_package():
    ours, texts = TopicModel().to(device), train.texts[:4]
    features = encoders.encode(texts, recipe, progress=False)
    packaged = Classifier(recipe, 90, features).to(device)
    packaged.head.load_state_dict(ours.head.state_dict())
    return np.abs(logits_of(ours, texts) - training.predict_logits(packaged, features)).max()


# The package keeps the frozen layers' output in float16, which has about three digits.
assert largest_difference_from_the_package() < 0.01, "the two models differ"

# %% [markdown] slideshow={"slide_type": "slide", "title": "The new head takes large steps, and the encoder small ones", "text": "| Part | Starts from | Optimizer | The paper's rate |\n|---|---|---|--:|\n| encoder | pretrained weights | AdamW | 0.00002 |\n| classification head | random numbers | RAdam | 0.002 |", "caption": "Large steps would destroy what the encoder knows.<br>Both optimizers are variants of lesson 07's Adam."}
# ## The training loop
#
# The classification head starts from random numbers and needs large steps, but large steps would
# destroy what the encoder knows. So the paper uses two variants of lesson 07's Adam:
#
# - *AdamW* for the encoder, at a learning rate of 0.00002. It also shrinks each weight slightly at every step.
# - *RAdam* for the head, at 0.002. It keeps its first steps small, until it has seen enough gradients.

# %% [markdown] slideshow={"slide_type": "slide", "title": "Our rates rise during a warm-up, and then fall to 0", "text": "$$\\text{share of the full rate} = \\min\\left(\\frac{\\text{step} + 1}{25},\\; \\frac{250 - \\text{step}}{225}\\right)$$", "caption": "The quick run has 250 steps, and the first 25 are the **warm-up**.<br>Its full rate for the encoder is ten times the paper's."}
# Our quick run gives the encoder ten times that rate, and adds a *schedule*. Both rates rise from 0
# during a **warm-up** (ウォームアップ), and then fall back to 0.

# %% slideshow={"slide_type": "skip"}
n_steps = recipe.epochs * int(np.ceil(len(train) / recipe.batch_size))


def share_of_rate(step):
    peak = (recipe.warm_up or 0) * n_steps
    return min((step + 1) / peak, (n_steps - step) / (n_steps - peak)) if peak else 1.0


# %% [markdown] slideshow={"slide_type": "slide", "title": "A step is still logits, loss, gradients, update", "text": "```python\nbatch = train.select(rows.tolist())\nlogits = model.train()(**tokenize(batch.texts))\nloss = aslwc(logits, torch.as_tensor(batch.labels))\nloss.backward()\nfor optimizer, schedule in zip(optimizers, schedules, strict=True):\n    optimizer.step()\n    optimizer.zero_grad()\n    schedule.step()\n```", "caption": "One of the quick run's 250 steps, on 8 stories. The loss is our reading of ASLWC."}
# A step is what it was in lesson 07: logits, loss, gradients, update. Five times along the way we
# score the validation stories. This cell takes minutes. If you stop it and run it again, it starts
# from the beginning. Your numbers will differ a little from ours, since processors round differently.

# %% slideshow={"slide_type": "skip"} tags=["nbval-ignore-output", "slow"]
torch.manual_seed(0)
model, aslwc = TopicModel().to(device), losses.make_loss("aslwc", corpus.train.labels)
adamw = torch.optim.AdamW(model.encoder.parameters(), lr=recipe.encoder_rate, fused=True)
optimizers = [adamw, torch.optim.RAdam(model.head.parameters(), lr=recipe.head_rate)]
schedules = [torch.optim.lr_scheduler.LambdaLR(o, share_of_rate) for o in optimizers]
epochs = [torch.randperm(len(train)).split(recipe.batch_size) for _ in range(recipe.epochs)]
step_losses, validation_f1 = [], {}
for step, rows in enumerate(tqdm(sum(epochs, ()), desc="fine-tuning"), start=1):
    batch = train.select(rows.tolist())
    loss = aslwc(model.train()(**tokenize(batch.texts)), torch.as_tensor(batch.labels))
    loss.backward()
    for optimizer, schedule in zip(optimizers, schedules, strict=True):
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
    step_losses.append(loss.item())
    if step % (n_steps // 5) == 0:
        validation_f1[step] = micro_f1_of(model, validation)

# %% slideshow={"slide_type": "slide", "title": "Always draw both kinds of learning curve", "caption": "A loss that falls while the validation score gets worse would be **overfitting**."} jupyter={"source_hidden": true} mystnb={"image": {"alt": "Two learning curves. The training loss is noisy from batch to batch, and its running mean falls fast and then slowly. Validation micro-F1 climbs well above a dashed line for always answering earn."}}
# Draw the learning curves.
always_earn = np.tile(np.array(corpus.label_names) == "earn", (len(validation), 1))
dummy_f1 = metrics.f1(validation.labels, always_earn, "micro")
fig, (left, right) = plt.subplots(1, 2, figsize=(8.5, 3.4), sharex=True)
colour = plots.LOSS_COLOURS["aslwc"]
left.plot(step_losses, color=colour, alpha=0.3, linewidth=1, label="one batch")
left.plot(pd.Series(step_losses).rolling(20, center=True).mean(), color=colour, label="mean of 20")
left.set(xlabel="training step", ylabel="training loss", title="The loss falls", ylim=(0, None))
right.plot(list(validation_f1), list(validation_f1.values()), "o-", color=colour, label="RoBERTa")
right.axhline(dummy_f1, color=plots.GREY, ls="--", label="always “earn”")
right.set(xlabel="training step", ylabel="validation micro-F1", ylim=(0, 1))
right.set_title("The validation score rises")
left.legend()
right.legend(loc="lower right")
plt.show()

# %% [markdown] slideshow={"slide_type": "notes"}
# Our loss falls, and the validation score is still rising. Always draw both kinds of
# **learning curve** (学習曲線). A loss that falls while the validation
# score gets worse is **overfitting** (過学習). Curves often become flat at the end only because
# the schedule has brought the rates down to 0.

# %% [markdown] slideshow={"slide_type": "slide", "title": "Does our quick RoBERTa beat TF-IDF?", "text": "The rival is lesson 00's classifier, with balanced class weights. Both answer the same 500 test stories, at a threshold of 0.5."}
# We have made all our choices, so we may look at our 500 test stories. The rival is lesson 00's
# TF-IDF classifier with balanced class weights. Both use 0.5, with no tuning.

# %% slideshow={"slide_type": "fragment"} tags=["nbval-ignore-output", "slide-output-only", "slow"]
tfidf = results.load("tfidf", variant="balanced")
rival = tfidf.predicted()[[corpus.test.ids.index(story) for story in test.ids]]
our_f1, rival_f1 = micro_f1_of(model, test), metrics.f1(test.labels, rival, "micro")
print(f"test micro-F1: our quick RoBERTa {our_f1:.2f}, balanced TF-IDF {rival_f1:.2f}")

# %% jupyter={"source_hidden": true} slideshow={"slide_type": "skip"}
# Check that the quick run learnt something.
assert np.mean(step_losses[-25:]) < 0.7 * np.mean(step_losses[:25]), "the loss hardly fell"
assert our_f1 > dummy_f1 + 0.15, "the model is hardly better than always answering earn"

# %% [markdown] slideshow={"slide_type": "-", "text": "", "answer": "No. But TF-IDF was trained on every word of 6,992 stories, and our RoBERTa on only the start of 2,000."}
# A few minutes of fine-tuning do not reach TF-IDF. But TF-IDF was trained on every word of 6,992
# stories, and our RoBERTa on only the start of 2,000.

# %% [markdown] slideshow={"slide_type": "slide", "title": "Ordinary fine-tuning is the same loop, for hours", "text": "| | our quick run | `roberta_full` | the paper |\n|---|---|---|---|\n| layers trained | 9 to 12 | all twelve | all twelve |\n| training stories | 2,000 | all | all |\n| epochs | 1 | 3 | 50 |", "caption": "It reads up to 160 tokens of a story.<br>Its first two epochs draw stories with rare labels more often."}
# ## The whole model
#
# Ordinary fine-tuning is this same loop, with more work in it. The recipe `roberta_full` trains all twelve
# layers for three epochs, on up to 160 tokens of a story. So that the model meets the tail in so short a
# run, the first two epochs draw stories with rare labels more often. It takes hours on two
# cores, so we will load a saved run with ASLWC.

# %% [markdown] slideshow={"slide_type": "slide", "title": "A shortcut of our own makes many runs affordable", "text": "`roberta_cpu`, the *shortened* RoBERTa, fits eight epochs into about 20 minutes:\n\n- the eight frozen layers run only once;\n- only layer 9 is trained, and layers 10 to 12 are left out;\n- repeated tokens, numbers and words like \u201cthe\u201d are dropped before layer 9.\n\n> **This is not ordinary fine-tuning.**"}
# To compare seven losses we need many runs, so the course also has a *shortened* RoBERTa, `roberta_cpu`. **It is
# not ordinary fine-tuning.** It is an unusual shortcut of our own, which fits eight epochs into about 20 minutes:
#
# - the eight frozen layers run once, and their output is kept on disk;
# - only layer 9 is trained, and layers 10 to 12 are left out;
# - before layer 9, we drop repeated tokens, numbers and words like "the".

# %% slideshow={"slide_type": "slide", "title": "The whole model needs fewer epochs than the shortened one", "caption": "One grey run falls in the fourth epoch, and recovers. We keep the best validation epoch."} jupyter={"source_hidden": true} mystnb={"image": {"alt": "Learning curves of the whole RoBERTa over three epochs, and of three shortened runs over eight. All the training losses fall. The whole model reaches a validation macro-F1 of 0.53 in two epochs, and a micro-F1 of 0.90 in three. The shortened runs start lower, and reach about 0.5 and 0.91, with dips on the way."}}
# Load the saved runs, and draw their learning curves.
whole = results.load("roberta_full", "aslwc")
runs = [results.load("roberta_cpu", "aslwc", seed) for seed in range(3)]
panels = {"loss": "training loss", "micro_f1": "validation micro-F1"}
panels["macro_f1"] = "validation macro-F1"

fig, axes = plt.subplots(1, 3, figsize=(8.8, 3.5), sharex=True)
for ax, (column, label) in zip(axes, panels.items(), strict=True):
    for run in runs:
        ax.plot("epoch", column, ".-", data=pd.DataFrame(run.curve), color=plots.GREY, lw=1)
    ax.plot("epoch", column, "o-", data=pd.DataFrame(whole.curve), color=colour, lw=2.5)
    ax.set(xlabel="epoch", ylabel=label, xticks=range(1, 9))
key = ["shortened RoBERTa, three seeds", "whole RoBERTa, one seed"]
fig.legend(axes[0].lines[-2:], key, loc="outside lower center", ncols=2)
fig.suptitle("The whole model learns more in each epoch", x=0.01, ha="left")
plt.show()

# %% [markdown] slideshow={"slide_type": "notes"}
# The whole model's macro-F1 rises early, partly because it sees the rare labels more often. Its micro-F1 is still rising at the end.
# One grey run's micro-F1 falls in the fourth epoch and then recovers, so do not stop at the first fall. The
# package keeps the best validation epoch. (Macro-F1 cannot pass 0.7 here,
# since 27 of the 90 topics have no validation story.)

# %% [markdown] slideshow={"slide_type": "slide", "title": "The whole model leads in $F_1$, and TF-IDF in mAP", "text": "| | tuned micro-F1 | tuned macro-F1 | mAP |\n|:--|--:|--:|--:|\n| whole RoBERTa | **0.896** | **0.630** | 0.717 |\n| shortened, three seeds | 0.873 to 0.891 | 0.589 to 0.617 | 0.662 to 0.694 |\n| balanced TF-IDF | 0.878 | 0.566 | **0.726** |", "caption": "All 3,019 test stories, with thresholds tuned on the validation stories.<br>RoBERTa's loss is our reading of ASLWC."}
# Here are the scores on all 3,019 test stories: at 0.5, at a threshold tuned on the validation
# stories, and with no threshold.

# %% slideshow={"slide_type": "skip"} tags=["slide-output-only"]
systems = {"whole RoBERTa": whole} | {f"shortened, seed {run.seed}": run for run in runs}
table = pd.DataFrame(
    index=["micro-F1, 0.5", "macro-F1, 0.5", "micro, tuned", "macro, tuned", "mAP"]
)
for name, run in (systems | {"balanced TF-IDF": tfidf}).items():
    at_half, tuned = (run.scores(threshold=rule).loc["all"] for rule in (0.5, "tuned"))
    table[name] = [*at_half, *tuned, run.mean_average_precision()]
table.T

# %% [markdown] slideshow={"slide_type": "notes"}
# With tuned thresholds, the whole model is first in both scores, and 0.06 above TF-IDF in macro-F1.
# By mean average precision (mAP), TF-IDF is still a little ahead.

# %% [markdown] slideshow={"slide_type": "slide", "title": "Is that lead more than the luck of these stories?", "text": "With tuned thresholds, the whole model is 0.06 above TF-IDF in macro-F1, and the shortened ones 0.02 to 0.05. What will the 95% interval and the randomization test say?"}
# Are the leads in macro-F1 more than the luck of these test stories? We use
# [lesson 05](05_is_the_gain_real.ipynb)'s randomization test, and its 95% interval.

# %% slideshow={"slide_type": "fragment"} tags=["slide-output-only"]
for name, run in systems.items():
    pair = run.predicted(threshold="tuned"), tfidf.predicted(threshold="tuned")
    low, high = difference_interval(corpus.test.labels, *pair, "macro_f1")
    p = randomization_test(corpus.test.labels, *pair, metric="macro_f1").p_value
    print(f"{name:17} minus TF-IDF: {low:+.2f} to {high:+.2f}, p = {p:.3f}")

# %% [markdown] slideshow={"slide_type": "-", "text": "", "answer": "Only the whole model's lead is significant. That is about this one trained model, and not about every seed."}
# Only the whole model's lead is significant, and it stays so if we correct for four tests. That is
# about this one trained model. Another seed would give another score.

# %% [markdown] slideshow={"slide_type": "slide", "title": "This comparison could be unfair in either direction", "text": "| It may favour RoBERTa | It may understate RoBERTa |\n|---|---|\n| Earlier looks at these test stories | Three epochs may be too few |\n| | It reads only 160 tokens |", "caption": "At 0.5 we have micro-F1 0.888 and macro-F1 0.630.<br>After 50 epochs, the paper reports 0.911 and 0.669."}
# The comparison may favour RoBERTa: we had scored earlier versions of both recipes on these test stories.
# It may also understate it, since three epochs are few, and TF-IDF reads beyond token 160.
# At 0.5 we have 0.888 and 0.630. After 50 epochs, the paper reports 0.911 and 0.669.

# %% slideshow={"slide_type": "slide", "title": "Fine-tuning has not solved the long tail"} jupyter={"source_hidden": true} mystnb={"image": {"alt": "For head, medium and tail labels, the share of true positives, false negatives and false positives of the whole RoBERTa. For head labels about five sixths are true positives, and false positives outnumber false negatives. For medium labels about three fifths are true positives. For tail labels a little over a third are true positives, and most of the rest are false negatives."}}
# Draw the whole model's mistakes, by the labels' frequency.
a, b, c, _ = whole.table()
kinds = {"true positives": a, "false negatives": c, "false positives": b}
thirds = {"high": "head (high)", "middle": "medium (middle)", "low": "tail (low)"}
counts = pd.DataFrame(kinds).groupby(corpus.groups).sum().loc[list(thirds)].rename(thirds)

shares = counts.div(counts.sum(axis=1), axis=0)
ax = shares.plot.barh(stacked=True, color=[plots.BLUE, plots.PURPLE, plots.ORANGE], width=0.75)
for bars, kind, ink in zip(ax.containers, counts, ["white", "black", "black"], strict=True):
    ax.bar_label(bars, counts[kind].map("{:,.0f}".format), label_type="center", color=ink)
ax.figure.set_size_inches(8.6, 2.9)
ax.invert_yaxis()
ax.set(xlabel="share of the three counts (whole RoBERTa, test stories, at 0.5)", xlim=(0, 1))
ax.set(ylabel="labels", title="Common labels are mostly found, and rare ones mostly missed")
ax.legend(loc="center left", bbox_to_anchor=(1, 0.5))
plt.show()

# %% [markdown] slideshow={"slide_type": "slide", "title": "To learn why a model is wrong, read its mistakes", "text": "| Headline | Mistake | Likely reason |\n|:--|:--|:--|\n| Japan's LDP urges more imports of 12<br>farm items | missed `groundnut` | named far below the headline |\n| South Korea raises naphtha price | missed `naphtha` | only two training stories |\n| Nippon Steel denies China<br>seeking Japanese plants | added `iron-steel` | a reasonable label |", "caption": "We chose mistakes that all four runs make."}
# Counts say how much is wrong. To learn why, read the mistakes. We chose four stories, and print the mistakes that all four runs make.

# %% slideshow={"slide_type": "skip"} tags=["slide-output-only"]
votes = sum(run.predicted() for run in systems.values())  # (stories, labels): from 0 to 4
for number in (14832, 14951, 17880, 14909):
    i = corpus.test.ids.index(f"test/{number}")
    truth = corpus.test.labels[i]
    print(textwrap.shorten(corpus.test.texts[i], 80, placeholder=" …"))
    mistakes = {"missed": truth * (votes[i] == 0), "added": (1 - truth) * (votes[i] == 4)}
    for kind, topics in mistakes.items():
        if topics.any():
            print(f"    {kind}: {', '.join(corpus.names_of(topics))}")

# %% [markdown] slideshow={"slide_type": "notes"}
# The first two stories name these products only far below the headline. `naphtha` (a kind of oil) is
# in the headline, but has only two training stories. The extra label for the last story is a reasonable one.

# %% [markdown] slideshow={"slide_type": "slide", "title": "What to remember", "text": "- Self-attention replaces each token's vector by a weighted mean.\n- Fine-tuning trains the encoder at a small rate, and a new head at a large one.\n- On Reuters, the whole RoBERTa beats TF-IDF in macro-F1, but not in mAP.\n- Judge a run by its validation curve, a good baseline and its mistakes."}
# ## What to remember
#
# - Self-attention replaces each token's vector by a weighted mean over all the tokens. A Transformer
#   block adds a feed-forward network, residual connections and normalisation.
# - Pretraining taught the encoder to guess hidden words. Fine-tuning trains it at a small rate, and
#   a new classification head at a large one, with any loss of lessons 07 to 10.
# - On Reuters, the whole RoBERTa beats a well-tuned TF-IDF in macro-F1, but not in mAP. The
#   shortened one is not clearly better than TF-IDF.
# - Judge a run by its validation curve, a good baseline and its mistakes, never by its loss alone.

# %% [markdown] slideshow={"slide_type": "notes"}
# In the package, a run is one call: `training.train("roberta_full", corpus, loss="aslwc")`. If you
# use Hugging Face's ready-made classifier instead, give it float labels and
# `problem_type="multi_label_classification"`. With integer labels it assumes one label for each text.

# %% [markdown] slideshow={"slide_type": "skip"}
# ## Exercises
#
# ### Exercise 1: make a batch yourself
#
# Each of `rows` is a list of token numbers that starts with 0 and ends with 2. Cut any that is too
# long down to `max_tokens`, still ending with 2. Then pad all to the longest that remains, as the
# tokenizer does. Return `(input_ids, mask)`, as tensors or as lists.
#
# `[[0, 7, 8, 9, 2], [0, 5, 2]]`, with at most 4 tokens, becomes `[[0, 7, 8, 2], [0, 5, 2, 1]]`.

# %% [markdown] slideshow={"slide_type": "skip"}
# None of these exercises needs the trained model. Once this one passes, compare
# `make_batch(tokenizer([headline.lower(), "Oil rose"])["input_ids"], 24)` with `example`.


# %% slideshow={"slide_type": "skip"}
def make_batch(rows, max_tokens):
    return ...  # your code here


lesson11.make_batch.check(make_batch)

# %% slideshow={"slide_type": "skip"}
# lesson11.make_batch.hint()

# %% slideshow={"slide_type": "skip"}
# lesson11.make_batch.solution()

# %% [markdown] slideshow={"slide_type": "skip"}
# ### Exercise 2: let the strongest token speak
#
# One `cocoa` among 500 tokens hardly moves their mean. Another way to get a story's vector is to
# keep, at each place in the vector, the *largest* value of any real token. `vectors` is (batch,
# tokens, width), `mask` is (batch, tokens), and the result is (batch, width).
#
# The tokens $(1, -4)$ and $(3, -2)$ give $(3, -2)$, whatever the padding after them holds.

# %% [markdown] slideshow={"slide_type": "skip"}
# Check it on the encoder's own output, `vectors = encoder(**example).last_hidden_state`. Row 1 of
# `max_over_tokens(vectors, example["attention_mask"])` should equal `vectors[1, :4].amax(dim=0)`.


# %% slideshow={"slide_type": "skip"}
def max_over_tokens(vectors, mask):
    return ...  # your code here


lesson11.max_over_tokens.check(max_over_tokens)

# %% slideshow={"slide_type": "skip"}
# lesson11.max_over_tokens.hint()

# %% slideshow={"slide_type": "skip"}
# lesson11.max_over_tokens.solution()

# %% [markdown] slideshow={"slide_type": "skip"}
# ### Exercise 3: know when to stop
#
# *Early stopping* ends a run once `patience` epochs in a row have failed to beat the best
# validation score so far. A tie does not beat it. Given the score that each epoch would get, return
# `(epochs run, best epoch among them)`, counting from 1. If it never stops, all the epochs are run.
#
# With `[0.5, 0.7, 0.6, 0.65, 0.9]` and a patience of 2 that is `(4, 2)`: the 0.9 is never seen.

# %% [markdown] slideshow={"slide_type": "skip"}
# Try it on a real curve, `[epoch["macro_f1"] for epoch in results.load("frozen", "bce").curve]`.
# How many of the 30 epochs does a patience of 2 save, and how much macro-F1 does it cost?


# %% slideshow={"slide_type": "skip"}
def stop_early(scores, patience):
    return ...  # your code here


lesson11.stop_early.check(stop_early)

# %% slideshow={"slide_type": "skip"}
# lesson11.stop_early.hint()

# %% slideshow={"slide_type": "skip"}
# lesson11.stop_early.solution()

# %% [markdown] slideshow={"slide_type": "skip"}
# ### Exercise 4: Adam by hand
#
# One parameter $x$, and two averages $m$ and $v$, all start at 0. At step $k = 1, 2, \dots$ Adam is
# given a gradient $g$, and does this:
#
# $$m \leftarrow 0.9\,m + 0.1\,g \qquad\qquad v \leftarrow 0.999\,v + 0.001\,g^2$$
#
# $$x \leftarrow x - \text{rate} \cdot \frac{m / (1 - 0.9^k)}{\sqrt{v / (1 - 0.999^k)} + 10^{-8}}$$
#
# Return $x$ after a list of gradients. One gradient of 2, at a rate of 0.1, gives −0.1.

# %% [markdown] slideshow={"slide_type": "skip"}
# The two divisors with $k$ in them correct the averages for having started at 0. Once your function passes,
# compare `adam([1] * 10, 0.1)` with `adam([0.001] * 10, 0.1)` and `adam([1, -1] * 5, 0.1)`. Which
# matters to Adam, the gradients' size, or whether their signs agree?


# %% slideshow={"slide_type": "skip"}
def adam(gradients, rate):
    return ...  # your code here


lesson11.adam.check(adam)

# %% slideshow={"slide_type": "skip"}
# lesson11.adam.hint()

# %% slideshow={"slide_type": "skip"}
# lesson11.adam.solution()

# %% [markdown] slideshow={"slide_type": "skip"}
# ## Questions
#
# **1.** In a friend's model, with dropout off, a story gets one set of logits alone and quite
# another in a batch with longer stories. Where would you look?
#
# <details>
# <summary>Answer</summary>
#
# At the mask. In a batch the story is padded, so either the encoder was not given the mask, or the
# mean was taken over the padding too. Used in both places, the mask leaves only round-off between
# the two.
#
# </details>

# %% [markdown] slideshow={"slide_type": "skip"}
# **2.** We froze the bottom eight layers, and trained the top four. Why would freezing the top
# eight, and training the bottom four, save much less time?
#
# <details>
# <summary>Answer</summary>
#
# The gradient would still have to travel back through the eight frozen layers to reach the ones
# below, while ours stops at layer 9. Also, the frozen layers' output could not be saved and reused,
# since their input would change at every step.
#
# </details>

# %% [markdown] slideshow={"slide_type": "skip"}
# **3.** "TF-IDF beat our quick RoBERTa, so pretraining is useless on Reuters." What would a
# fair test of that claim need?
#
# <details>
# <summary>Answer</summary>
#
# Our RoBERTa read 24 tokens of 2,000 stories, once, while TF-IDF read every word of 6,992. Give
# both the same stories, train until the validation score stops rising, and use several seeds.
# To test *pretraining* itself, compare with the same network started from random weights.
#
# </details>

# %% [markdown] slideshow={"slide_type": "skip"}
# **4.** Suppose that the embeddings had no vector for the position. Could the model tell "today gold
# rises and oil falls" from "today oil rises and gold falls"?
#
# <details>
# <summary>Answer</summary>
#
# No. Attention compares vectors, whatever their order, and the feed-forward part sees one token at a
# time. Each token would get the same output in both sentences, and so the mean would be the same.
# Heads 10 and 12 can find a token's neighbours only because of the position vectors.
#
# </details>

# %% [markdown] slideshow={"slide_type": "notes"}
# [Lesson 12](12_comparing_the_losses.ipynb) puts the paper's claims about the seven losses to the
# test. After the term, [lesson 18](18_fine_tuning_in_practice.ipynb) fine-tunes as people do at work,
# with Hugging Face's `Trainer` and with LoRA.

# %% [markdown] slideshow={"slide_type": "skip"}
# ## Sources
#
# - Yasuda, Miyazaki and Goto, 「マルチラベル分類のための重みつき非対称損失関数」 (the paper), section 4.2: the
#   model, the two optimizers and their rates.
# - The `FacebookAI/roberta-base` model, by Liu et al. (2019), and its model card: the pretraining.
# - The Transformer is by Vaswani et al. (2017). We follow its implementation in transformers'
#   `RobertaModel`, against which the lesson checks its attention.
# - PyTorch's documentation of `torch.optim.AdamW` and `torch.optim.RAdam`.
# - Reuters-21578, Distribution 1.0, labelled by Reuters Ltd. and Carnegie Group.

# %% [markdown] slideshow={"slide_type": "skip"}
# ## 日本語のまとめ
#
# このまとめは言語モデルが書いたもので、日本語母語話者による確認は受けていません。
# (This summary is model-written, and no native speaker has checked it.)
#
# ### 問い
#
# これまでのレッスンでは、固定した特徴量の上で小さなネットワークだけを学習してきました。一方、論文では、大量の英文で事前学習した RoBERTa そのものを、ロイターの記事でさらに学習させています。RoBERTa の中身はどうなっているのでしょうか。また、手元のノートパソコンで数分学習させると、どこまで分類できるようになるのでしょうか。
#
# ### 用語
#
# - トークン（token）：モデルが文章を読むときの単位で、あらかじめ決められた語彙に含まれる単語や単語の一部です。
# - 埋め込み（embedding）：トークンや文章を表す数値のベクトルです。
# - 自己注意（self-attention）：クエリとキーから重みを求め、各トークンのベクトルを、全トークンのバリューの重み付き平均に置き換える仕組みです。
# - 事前学習（pretraining）：目的のタスクに先立って、ラベルのない大量のテキストでモデルを学習させることです。
# - ファインチューニング（fine-tuning）：事前学習済みのモデルを、目的のタスクのデータでさらに学習させることです。
# - 分類ヘッド（classification head）：エンコーダの上に載せる小さなネットワークで、文書のベクトルから各ラベルのロジットを計算します。
# - 凍結（freeze）：モデルの一部の重みを固定し、学習で更新しないことです。
# - 過学習（overfitting）：訓練データの偶然の特徴まで覚えてしまい、損失は下がるのに検証データでの性能が悪くなることです。
#
# ### 覚えておくこと
#
# - 自己注意は、各トークンのベクトルを、全トークンにわたる重み付き平均で置き換えます。これにフィードフォワードネットワーク、残差接続、正規化を加えたものが、トランスフォーマーのブロックです。
# - エンコーダは、事前学習で、隠された単語を当てることを学んでいます。ファインチューニングでは、エンコーダを小さな学習率で、新しい分類ヘッドを大きな学習率で学習させます。損失関数には、レッスン07から10のどれでも使えます。
# - ロイターでは、全層を学習させた RoBERTa は、よく調整した TF-IDF をマクロ F1 で上回りましたが、mAP では上回りませんでした。短縮版は、TF-IDF より良いとは言い切れません。
# - 学習の良し悪しを損失の値だけで判断してはいけません。検証データでの学習曲線、しっかりしたベースラインとの比較、実際の誤りの中身を見ましょう。
