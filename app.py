"""What Hugging Face Spaces and `python app.py` run."""

from tokenarena.app import build, launch

demo = build()

if __name__ == "__main__":
    launch(demo)
