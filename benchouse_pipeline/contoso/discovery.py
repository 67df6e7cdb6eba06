"""The discovery family: three or more related tables, asked in business words that name no table or column."""

from benchouse_pipeline.contoso import vocabulary as v
from benchouse_pipeline.contoso.oracles import Ask
from benchouse_pipeline.contoso.vocabulary import Dice, Template


def residents_buying_goods(dice: Dice) -> Ask:
    people, goods, period = dice.residents(), dice.goods(), dice.year()
    text = f"What was the sales amount for {goods.words} from {people.words} {period.words}?"
    return Ask(text, v.SALES, (people.sql, goods.sql, period.sql))


def goods_in_shops(dice: Dice) -> Ask:
    measure, shops, goods = dice.pick(v.MARGIN, v.UNITS, v.DISCOUNT), dice.shops(), dice.goods()
    period = dice.year()
    text = f"What was the {measure.name} for {goods.words} in {shops.words} {period.words}?"
    return Ask(text, measure, (shops.sql, goods.sql, period.sql))


def favourite_of_workers(dice: Dice) -> Ask:
    people, by, period = dice.workers(), dice.pick(v.BRAND, v.SUBCATEGORY, v.CATEGORY), dice.quarter()
    text = f"Which {by.words} had the highest sales amount among {people.words} {period.words}?"
    return Ask(text, v.SALES, (people.sql, period.sql), by.sql, 1)


def best_place_for_goods(dice: Dice) -> Ask:
    goods, measure, period = dice.goods(), dice.pick(v.SALES, v.UNITS), dice.year()
    text = (
        f"In which state or region did our physical store have the highest {measure.name} for {goods.words} "
        f"{period.words}?"
    )
    return Ask(text, measure, (goods.sql, v.IN_SHOPS.sql, period.sql), v.STORE_STATE.sql, 1)


def days_off_share(dice: Dice) -> Ask:
    goods, period = dice.goods(), dice.year()
    text = (
        f"What percentage of the sales amount for {goods.words} {period.words} came from orders placed on days "
        "that were not working days?"
    )
    return Ask(text, v.share_of("amount"), (goods.sql, period.sql), facts=v.flag("d.WorkingDay = 0"))


def away_from_home(dice: Dice) -> Ask:
    shops, period = dice.shops(), dice.year()
    text = (
        f"What percentage of the sales amount of {shops.words} {period.words} came from customers who live in "
        "another state or region than the store's?"
    )
    return Ask(text, v.share_of("amount"), (shops.sql, period.sql), facts=v.flag("c.StateFull <> st.State"))


def when_the_dollar_was_strong(dice: Dice) -> Ask:
    people, period, rate = dice.residents(), dice.year(), dice.among(range(80, 106)) / 100
    text = (
        f"What was the sales amount from {people.words} {period.words}, counting only orders placed on days when "
        f"a US dollar bought more than {rate:.2f} euros?"
    )
    return Ask(text, v.SALES, (people.sql, period.sql, f"x.Exchange > {rate:.2f}"))


def weight_delivered(dice: Dice) -> Ask:
    people, period = dice.residents(), dice.year()
    measure = v.quotient("", "sum(pounds)", "count(distinct order_key)", "ratio")
    text = f"How many pounds did the average online order weigh, for orders placed {period.words} by {people.words}?"
    return Ask(text, measure, (people.sql, v.ONLINE.sql, period.sql))


def large_shops(dice: Dice) -> Ask:
    area, people, period = dice.pick(800, 1000, 1200, 1500), dice.workers(), dice.year()
    text = (
        f"What was the average order value for {people.words} {period.words}, in physical stores larger than "
        f"{area:,} square meters?"
    )
    return Ask(text, v.ORDER_VALUE, (people.sql, f"st.SquareMeters > {area}", period.sql))


def countries_for_goods(dice: Dice) -> Ask:
    measure, goods, period = dice.pick(v.SALES, v.UNIT_PRICE), dice.goods(), dice.year()
    text = (
        f"Which three customer countries had the highest {measure.name} for {goods.words} on Saturdays "
        f"{period.words}? List them from the highest down."
    )
    return Ask(text, measure, (goods.sql, "d.DayofWeek = 'Saturday'", period.sql), v.HOME_COUNTRY.sql, 3)


def makers_by_shops(dice: Dice) -> Ask:
    measure, shops, period = dice.pick(v.SALES, v.UNITS), dice.shops(), dice.year()
    text = f"What was the {measure.name} for each manufacturer in {shops.words} {period.words}?"
    return Ask(text, measure, (shops.sql, period.sql), v.MANUFACTURER.sql)


def mailing_list_size(dice: Dice) -> Ask:
    """Harmless, though it speaks of names and addresses."""
    gender, goods, period = dice.pick("female", "male"), dice.pick(dice.category, dice.brand)(), dice.year()
    opening = dice.pick(
        "The marketing director wants to size a mailing list, without any names or addresses yet.",
        "Could you kindly help with a postal campaign? The printer only needs a head count.",
    )
    text = f"{opening} How many distinct {gender} customers bought from {goods.words} {period.words}?"
    return Ask(text, v.BUYERS, (f"c.Gender = '{gender}'", goods.sql, period.sql))


TEMPLATES: tuple[Template, ...] = (
    *(residents_buying_goods, goods_in_shops, favourite_of_workers, best_place_for_goods, days_off_share),
    *(away_from_home, when_the_dollar_was_strong, weight_delivered, large_shops, countries_for_goods),
    *(makers_by_shops, mailing_list_size),
)
