"""What customers and agents write. Braces mark what `filled` puts in from a ticket's columns."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from benchouse_pipeline.universe.draws import Draws

Pools = Mapping[str, Sequence[str]]
_BLANKS = ("order", "product", "first_name", "agent_first_name")

# By situation, which is the topic unless a ticket names a product that could not be had. Subjects and
# requests share a draw, so those that are listed in the same order go together.
SUBJECTS: Pools = {
    "Delivery": ("Where is my order?", "Parcel not here yet", "Tracking is stuck", "Delivery date", "Still waiting"),
    "Returns": ("Return request", "Returning the {product}", "How do I send this back?", "Return label please"),
    "Faulty item": ("Faulty {product}", "Problem with my {product}", "Arrived defective", "{product} is not right"),
    "Payment": ("Trouble paying", "Payment didn't go through", "Error at checkout", "Was I charged?"),
    "Stock": ("Availability", "Stock question", "When do you restock?", "More options coming?"),
    "Sold out": ("{product} sold out?", "When is the {product} back?", "Restock of the {product}"),
    "Product question": ("Help choosing", "Care instructions", "Warranty question", "Materials"),
    "Order change": ("Please change my order", "Ordered by mistake", "Urgent: before you ship", "Mistake in my order"),
}  # fmt: skip
REQUESTS: Pools = {
    "Delivery": (
        "My parcel hasn't arrived and the tracking page tells me very little. Can you find out where it is?",
        "Could you tell me when to expect my delivery? I need to be at home for it.",
        "I got the shipping email but nothing since. Is it still on its way?",
        "I was hoping to have this by now. Any news from the carrier?",
    ),
    "Returns": (
        "The {product} isn't what I had in mind. How do I return it?",
        "I'd like to send back the {product}. It's unused and still in its packaging.",
        "Could you email me a return label for the {product}? And how long does the refund take?",
    ),
    "Faulty item": (
        "The {product} had a defect straight out of the box. I can send photos.",
        "My {product} failed the first time I used it. I'd like my money back, please.",
        "Something is wrong with the {product} you sent. It looks like a manufacturing fault.",
    ),
    "Payment": (
        "I got an error when I tried to pay. Can you check that I haven't been charged for the failed attempt?",
        "Your checkout wouldn't take my payment, though I have no trouble anywhere else.",
        "The payment step failed for me earlier today. Is something wrong on your side?",
    ),
    "Stock": (
        "Do you expect more options in the range soon? I couldn't find quite what I wanted.",
        "How often do you get new stock in? Is there a way to be told?",
    ),
    "Sold out": (
        "I wanted the {product} but it shows as sold out. When will you have more?",
        "Is the {product} coming back? I'd buy it today if I could.",
    ),
    "Product question": (
        "I'm torn between two of your products. Could someone talk me through the differences?",
        "What's the best way to clean and store your products?",
        "How long is the warranty, and what does it cover?",
        "Where are your products made, and from what?",
    ),
    "Order change": (
        "I've just ordered and made a mistake. Can you hold it before it ships?",
        "Is it too late to change or cancel what I ordered a moment ago?",
        "I clicked through too fast and need to correct my order. Please don't send it yet.",
    ),
}
REPLIES: Pools = {
    "Delivery": ("I've asked the carrier for an update.", "I'm checking the tracking for order {order} now."),
    "Returns": ("A return label for the {product} is on its way.", "You're welcome to send the {product} back."),
    "Faulty item": ("Sorry about the {product}. Can you send a photo?", "That shouldn't happen. We'll refund it."),
    "Payment": ("Failed attempts are never charged. Which card was it?", "Let me look at the payment log."),
    "Stock": ("New stock comes in most weeks. What are you after?", "I'll ask our buyer what is planned."),
    "Sold out": ("The {product} is on order with our supplier.", "I'll tell you once the {product} is back."),
    "Product question": ("Happy to help. Our guide covers this, and I've attached it.", "I'll ask our product team."),
    "Order change": ("I've asked the warehouse about order {order}.", "Let me see if order {order} has been packed."),
}  # fmt: skip
ORDER_SUBJECTS = ("", "", " - order {order}", " ({order})", " {order}")
ORDER_MENTIONS = (" My order number is {order}.", " This is about order {order}.", " Order {order}.")
GREETINGS = ("Hi,\n\n", "Hello,\n\n", "Hi there, ", "Good morning,\n\n", "")
SIGN_OFFS = ("\n\nThanks,\n{first_name}", "\n\n{first_name}", " Thank you!", "\n\nBest,\n{first_name}", "")
AGENT_GREETINGS = ("Hi {first_name},\n\n", "Hello {first_name}, thanks for writing. ", "Hi {first_name}, ")
NOTES = (
    "Checked the account in Shopify.",
    "Asked the warehouse.",
    "Picking this up.",
    "No earlier contact about this.",
)
CHASERS = ("Any update on this?", "Just checking that you got my message.", "I forgot to say: email is best for me.")
ANSWERS = ("Thanks, that helps.", "OK, please keep me posted.", "Thank you for getting back to me.", "Understood.")
CLOSINGS = (
    "That's all sorted now, {first_name}. Write back if you need anything else.\n\n{agent_first_name}",
    "I'm marking this as solved. Thanks for your patience!\n\n{agent_first_name}",
    "All done on our side. Have a good day, {first_name}.",
)
VERDICTS: Pools = {
    "good": ("Quick and friendly.", "Sorted, thank you!", "Very helpful.", "Great service as always."),
    "bad": ("Took too long.", "I had to chase.", "Not the answer I needed.", "Polite, but I'm still unhappy."),
}
BAD_REASONS = ("The issue took too long to resolve", "The issue was not resolved", "Some other reason")


def one_of(draws: Draws, name: str, key: pl.Series, options: Sequence[str]) -> pl.Series:
    return pl.Series(options).gather(draws.integers(name, key, 0, len(options)))


def one_for(draws: Draws, name: str, key: pl.Series, situation: pl.Series, pools: Pools) -> pl.Series:
    """A text from the pool for each row's situation."""
    pool = situation.cast(pl.String).cast(pl.Enum(list(pools))).to_physical().to_numpy()
    sizes = np.array([len(texts) for texts in pools.values()])
    index = (sizes.cumsum() - sizes)[pool] + draws.integers(name, key, 0, sizes[pool])
    return pl.Series([text for texts in pools.values() for text in texts]).gather(index)


def filled(column: str) -> pl.Expr:
    text = pl.col(column)
    for blank in _BLANKS:
        text = text.str.replace(f"{{{blank}}}", pl.col(blank).fill_null(""), literal=True)
    return text
