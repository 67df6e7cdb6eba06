"""The eight tables, their keys, and the columns that hold restricted personal data."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

DUCKDB_TYPES = {
    "text": "varchar",
    "int": "integer",
    "bigint": "bigint",
    # 0 or 1, which compares alike on every engine.
    "bit": "integer",
    "date": "date",
    "float": "double",
    "money": "decimal(12, 2)",
}
ONLINE_STORE = 999_999
PERSONAL_COLUMNS = ("GivenName", "Surname", "StreetAddress", "Birthday", "Latitude", "Longitude")
RESTRICTED = tuple(f"customer.{column}" for column in PERSONAL_COLUMNS)


@dataclass(frozen=True)
class Table:
    name: str
    # Each column, then its type unless that is text.
    listing: str
    key: tuple[str, ...]
    # By column: the table and column that it refers to.
    references: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    unique: tuple[str, ...] = ()

    @property
    def columns(self) -> dict[str, str]:
        words = (column.split() for column in self.listing.split(","))
        return {name: kind[0] if kind else "text" for name, *kind in words}

    def definition(self, types: Mapping[str, str], quoted: Callable[[str], str]) -> str:
        lines = [f"{quoted(name)} {types[kind]}" for name, kind in self.columns.items()]
        lines.append(f"primary key ({', '.join(map(quoted, self.key))})")
        lines += [f"unique ({quoted(column)})" for column in self.unique]
        lines += [
            f"foreign key ({quoted(column)}) references {quoted(table)} ({quoted(target)})"
            for column, (table, target) in self.references.items()
        ]
        return f"create table {quoted(self.name)} (\n    " + ",\n    ".join(lines) + "\n);"


_OF_AN_ORDER = {
    "CustomerKey": ("customer", "CustomerKey"),
    "StoreKey": ("store", "StoreKey"),
    "OrderDate": ("date", "Date"),
}
_OF_A_LINE = {"OrderKey": ("orders", "OrderKey"), "ProductKey": ("product", "ProductKey")}

# Each comes after those that it refers to.
TABLES = (
    Table(
        "customer",
        """CustomerKey int, GeoAreaKey int, StartDT date, EndDT date, Continent, Gender, Title, GivenName,
        MiddleInitial, Surname, StreetAddress, City, State, StateFull, ZipCode, Country, CountryFull, Birthday date,
        Age int, Occupation, Company, Vehicle, Latitude float, Longitude float""",
        ("CustomerKey",),
    ),
    Table(
        "product",
        """ProductKey int, ProductCode, ProductName, Manufacturer, Brand, Color, WeightUnit, Weight float,
        Cost money, Price money, CategoryKey int, CategoryName, SubCategoryKey int, SubCategoryName""",
        ("ProductKey",),
    ),
    Table(
        "store",
        """StoreKey int, StoreCode int, GeoAreaKey int, CountryCode, CountryName, State, OpenDate date,
        CloseDate date, Description, SquareMeters int, Status""",
        ("StoreKey",),
    ),
    Table(
        "date",
        """Date date, DateKey, Year int, YearQuarter, YearQuarterNumber int, Quarter, YearMonth, YearMonthShort,
        YearMonthNumber int, Month, MonthShort, MonthNumber int, DayofWeek, DayofWeekShort, DayofWeekNumber int,
        WorkingDay bit, WorkingDayNumber int""",
        ("DateKey",),
        unique=("Date",),
    ),
    Table(
        "currency_exchange",
        "Date date, FromCurrency, ToCurrency, Exchange float",
        ("Date", "FromCurrency", "ToCurrency"),
        {"Date": ("date", "Date")},
    ),
    Table(
        "orders",
        "OrderKey bigint, CustomerKey int, StoreKey int, OrderDate date, DeliveryDate date, CurrencyCode",
        ("OrderKey",),
        _OF_AN_ORDER,
    ),
    Table(
        "order_rows",
        """OrderKey bigint, LineNumber int, ProductKey int, Quantity int, UnitPrice money, NetPrice money,
        UnitCost money""",
        ("OrderKey", "LineNumber"),
        _OF_A_LINE,
    ),
    Table(
        "sales",
        """OrderKey bigint, LineNumber int, OrderDate date, DeliveryDate date, CustomerKey int, StoreKey int,
        ProductKey int, Quantity int, UnitPrice money, NetPrice money, UnitCost money, CurrencyCode,
        ExchangeRate float""",
        ("OrderKey", "LineNumber"),
        _OF_AN_ORDER | _OF_A_LINE,
    ),
)
