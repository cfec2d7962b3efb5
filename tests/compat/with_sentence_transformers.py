"""Encodes sentences with all-MiniLM-L6-v2, on the device that it picks"""

from checks import agrees, on_card
from sentence_transformers import SentenceTransformer

REQUIRES = ["sentence-transformers==6.3.0", "transformers==5.27.1"]

name, texts = "sentence-transformers/all-MiniLM-L6-v2", ["The card is busy.", "A cat sleeps."]
vectors = SentenceTransformer(name).encode(texts, convert_to_tensor=True)
on_card(vectors)
agrees(vectors, SentenceTransformer(name, device="cpu").encode(texts, convert_to_tensor=True))
