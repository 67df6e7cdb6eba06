from tests.support.drafting import database as database
from tests.support.drafting import shop_file as shop_file
from tests.support.drafting import sqlite as sqlite
