"""Each case is a small repository. `$0` is the call in question, and MEANT marks its definition."""

import re

import pytest

from tacit_ls.context.index.catalog import Catalog
from tacit_ls.context.index.index import Index
from tacit_ls.context.names.resolver import Resolver
from tacit_ls.context.uses import used_in
from tacit_ls.text.buffers import Buffers
from tacit_ls.text.document import Span
from tacit_ls.workspace.workspace import Workspace

DECOYS = {
    "py": "def load(a): ...\nclass Cart:\n    def load(self): ...\n",
    "ts": "export function load() {}\nexport class Cart { load() {} }\n",
    "js": "function load() {}\n",
    "go": "package shop\nfunc Load() {}\ntype Cart struct{}\nfunc (c Cart) Load() {}\n",
    "rs": "pub fn load() {}\npub struct Cart;\nimpl Cart { pub fn load() {} }\n",
    "java": "package decoy;\npublic class Cart { public static void load() {} }\n",
    "kt": "package decoy\nfun load() {}\nclass Cart { fun load() {} }\n",
    "c": "int load(void) { return 0; }\n",
    "cpp": "class Box { void load(); };\n",
    "cs": "namespace Decoy;\nclass Cart { public void Load() {} }\n",
    "rb": "class Box\n  def load; end\nend\n",
    "php": "<?php\nnamespace Decoy;\nclass Cart { function load() {} }\n",
    "sh": "load() { :; }\n",
}

CASES = {
    "python: relative and aliased": """
        -- app/orders/view.py
        from ..shop.cart import load as read
        def show(): $0read()
        -- app/shop/cart.py
        def load(): ...  # MEANT
    """,
    "python: re-exported twice, in a src layout": """
        -- tests/check.py
        import shop
        def show(): shop.$0load()
        -- src/shop/__init__.py
        from .inner import *
        -- src/shop/inner/__init__.py
        from shop.inner.cart import (  # why
            other,
            load,
        )
        -- src/shop/inner/cart.py
        @cache
        async def load(): ...  # MEANT
    """,
    "python: a dotted module, imported inside the function": """
        -- view.py
        def show():
            import app.shop.cart as c
            c.$0load()
        -- app/shop/cart.py
        def load(): ...  # MEANT
    """,
    "python: an inherited method of a field's type": """
        -- view.py
        if TYPE_CHECKING:
            from shop.cart import Cart
        class View:
            def __init__(self, cart: "Cart | None"):
                self._cart = cart
            def show(self):
                self._cart.$0load()
        -- shop/cart.py
        from .base import Base
        class Cart(Base): ...
        -- shop/base.py
        class Base:
            def load(self): ...  # MEANT
    """,
    "python: what a function returns": """
        -- view.py
        from shop.cart import make
        def show():
            it = make(1)
            it.$0load()
        -- shop/cart.py
        def make(n) -> Optional["Cart"]: ...
        class Cart:
            def load(self): ...  # MEANT
    """,
    "python: a library's name means nothing here": """
        -- view.py
        import json
        def show(): json.$0load()
        -- other/json.py
        def load(): ...
    """,
    "python: modules that import each other": """
        -- view.py
        from a import load
        def show(): $0load()
        -- a.py
        from b import *
        -- b.py
        from a import *
    """,
    "typescript: through index files, renamed": """
        -- src/view.ts
        import Def, { type X, read as get } from "./shop";
        const show = () => $0get();
        -- src/shop/index.ts
        export * from "./inner/index.js";
        -- src/shop/inner/index.ts
        export { load as read } from './cart'
        -- src/shop/inner/cart.ts
        export const load = async (a: number) => { // MEANT
        };
    """,
    "typescript: a path alias and a default export": """
        -- web/src/view.tsx
        import read from "@shop/cart";
        function Show() { return <p>{$0read()}</p>; }
        -- web/tsconfig.json
        { "extends": "../base" }
        -- base.json
        { "compilerOptions": { "paths": { "@shop/*": ["libs/shop/*"], } } // why
        }
        -- libs/shop/cart.ts
        export default function load() {} // MEANT
    """,
    "typescript: another package of the workspace": """
        -- apps/web/view.ts
        import * as shop from "@acme/shop";
        function show() { const c = new shop.Cart(); c?.$0load(); }
        -- packages/shop/package.json
        { "name": "@acme/shop" }
        -- packages/shop/src/index.ts
        export class Cart {
          load(): void {} // MEANT
        }
    """,
    "typescript: below what the grammar cannot read": """
        -- view.ts
        import { load } from "./cart";
        function show() { $0load(); }
        -- cart.ts
        export interface Factory {
            <T extends Function | null>(fn: T): T
            <T extends Function | null>(name: string, fn: T): T
        }

        export function load(thing: any) { // MEANT
            return thing
        }
    """,
    "javascript: require": """
        -- view.js
        const { load: read } = require("./shop/cart");
        function show() { $0read(); }
        -- shop/cart.js
        function load() {} // MEANT
        module.exports = { load };
    """,
    "javascript: exports": """
        -- view.js
        const cart = require("./shop/cart");
        function show() { cart.$0load(); }
        -- shop/cart.js
        exports.load = function () {}; // MEANT
    """,
    "go: the same package": """
        -- shop/view.go
        package shop
        func show() { $0Load() }
        -- shop/zz.go
        package shop
        func Load() {} // MEANT
    """,
    "go: an aliased package, and an embedded type's method in a third file": """
        -- go.mod
        module example.com/app
        -- cmd/view.go
        package main
        import (
            "fmt"
            s "example.com/app/internal/shop"
        )
        func show() {
            c, err := s.New()
            c.$0Load()
        }
        -- internal/shop/cart.go
        package shop
        type Cart struct {
            *base
        }
        type base struct{}
        func New() (*Cart, error) { return nil, nil }
        -- internal/shop/load.go
        package shop
        func (b *base) Load() {} // MEANT
    """,
    "rust: use, with groups and a re-export": """
        -- src/lib.rs
        mod shop;
        -- src/view.rs
        use crate::{other::X, shop::{self, load as read}};
        fn show() { $0read(); }
        -- src/shop/mod.rs
        mod cart;
        pub use self::cart::load;
        -- src/shop/cart.rs
        pub fn load() {} // MEANT
    """,
    "rust: a path through super, and a method": """
        -- src/lib.rs
        -- src/app/mod.rs
        -- src/app/view.rs
        fn show<'a>(x: &'a str) { let c = super::cart::Cart::new(); c.$0load(); }
        -- src/app/cart.rs
        pub struct Cart<T>(T);
        impl<T> Cart<T> {
            pub fn new() -> Self { todo!() }
            pub fn load(&self) {} // MEANT
        }
    """,
    "java: the same package, in another source root": """
        -- src/test/java/shop/View.java
        package shop;
        class View { private final Cart cart = null; void show() { cart.$0load(); } }
        -- src/main/java/shop/Cart.java
        package shop;
        public class Cart {
          public void load() {} // MEANT
        }
    """,
    "java: a static import": """
        -- web/View.java
        package web;
        import static com.shop.Cart.load;
        class View { void show() { $0load(); } }
        -- com/shop/Cart.java
        package com.shop;
        public class Cart {
          public static void load() {} // MEANT
        }
    """,
    "kotlin: a star import": """
        -- web/View.kt
        package web
        import com.shop.*
        fun show() { $0load() }
        -- x/Things.kt
        package com.shop
        fun load() {} // MEANT
    """,
    "c: a header that a header includes": """
        -- src/view.c
        #include "shop/all.h"
        void show(void) { $0load(); }
        -- include/shop/all.h
        #include "cart.h"
        -- include/shop/cart.h
        #ifndef CART
        #define CART
        int load(void); // MEANT
        #endif
    """,
    "c++: a method through a pointer": """
        -- view.cpp
        #include "cart.hpp"
        void show(const shop::Cart *cart) { cart->$0load(); }
        -- cart.hpp
        namespace shop {
        class Cart {
          void load() const; // MEANT
        };
        }
    """,
    "c#: using": """
        -- Web/View.cs
        using Acme.Shop;
        namespace Acme.Web;
        class View { void Show(Cart cart) { cart.$0Load(); } }
        -- Shop/Things.cs
        namespace Acme.Shop {
          public class Cart {
            public void Load() {} // MEANT
          }
        }
    """,
    "c#: a file-scoped namespace and a primary constructor": """
        -- Web/View.cs
        using Acme.Shop;
        namespace Acme.Web;
        class View(Cart cart) { void Show() { cart.$0Load(); } }
        -- Shop/Things.cs
        namespace Acme.Shop;
        public class Cart {
            public void Load() {} // MEANT
        }
    """,
    "kotlin: an extension": """
        -- web/View.kt
        package web
        import com.shop.load
        fun show(s: String) { s.$0load() }
        -- x/Things.kt
        package com.shop
        fun String.load() {} // MEANT
    """,
    "rust: a module that is declared": """
        -- src/main.rs
        mod cart;
        fn main() { cart::$0load(); }
        -- src/cart.rs
        pub fn load() {} // MEANT
    """,
    "c: another file's static function is not a library's": """
        -- view.c
        #include <unistd.h>
        void show(void) { $0read(1); }
        -- other.c
        static int read(int a) { return a; }
    """,
    "ruby: the class of the same module, although another is nearer": """
        -- app/web/view.rb
        module Billing
          def show
            Invoice.$0load(1)
          end
        end
        -- app/web/invoice.rb
        module Legacy
          class Invoice
            def self.load(a); end
          end
        end
        -- lib/billing/invoice.rb
        module Billing
          class Invoice
            def self.load(a); end # MEANT
          end
        end
    """,
    "php: a trait": """
        -- View.php
        <?php
        use App\\Loads;
        class View {
          use Loads;
          function show() { $this->$0load(); }
        }
        -- Loads.php
        <?php
        namespace App;
        trait Loads {
          function load() {} // MEANT
        }
    """,
    "ruby: a constant": """
        -- app/view.rb
        def show
          Cart.new.$0load(1)
        end
        -- lib/cart.rb
        module Shop
          class Cart
            def load(a) # MEANT
            end
          end
        end
    """,
    "php: use": """
        -- web/View.php
        <?php
        namespace Web;
        use App\\Shop\\{Cart as Basket};
        class View { function show(Basket $it) { $it->$0load(); } }
        -- src/Shop/Cart.php
        <?php
        namespace App\\Shop;
        class Cart {
          public function load() {} // MEANT
        }
    """,
    "bash: source": """
        -- bin/view.sh
        source "$(dirname "$0")/../lib/cart.sh"
        show() {
          $0load a
        }
        -- lib/cart.sh
        load() { # MEANT
          :
        }
    """,
}


# In the others, nothing but the index says which file holds a name.
BY_PATH = [each for each in CASES if not each.startswith(("kotlin", "c#", "ruby"))]


@pytest.mark.parametrize(
    ("case", "is_built"), [*((each, True) for each in CASES), *((each, False) for each in BY_PATH)]
)
async def test_a_name_means_its_own_definition_among_namesakes(
    case, is_built, project, write, home
):
    _, *parts = re.split(r"(?m)^-- (.*)\n", re.sub(r"(?m)^ {8}", "", CASES[case]))
    files = dict(zip(parts[::2], parts[1::2], strict=True))
    [asking] = [name for name, text in files.items() if "$0" in text]
    line = files[asking][: files[asking].rindex("$0")].count("\n")
    before, _, after = files[asking].rpartition("$0")
    files[asking], name = before + after, re.match(r"\w+", after)[0]
    for each, text in files.items():
        write(each, text)
    extension = asking.rpartition(".")[2].replace("tsx", "ts")
    for folder in ("a", "a/shop", "zz/shop"):
        for stem in ("cart", "Cart2"):
            write(f"decoys/{folder}/{stem}.{extension}", DECOYS[extension])
    index = Index(Workspace(project, Buffers()), home)
    await index.settle(None)
    if not is_built:
        index._drop([*index.records])
        index.is_ready = False
    catalog = Catalog(index, [])

    uses = used_in(Resolver(catalog), catalog.file(asking), Span(line, line + 1))

    found = [
        (each.file.lines[each.symbol.start], sure)
        for use, each, sure in uses
        if use.chain[-1] == name
    ]
    assert [("MEANT" in text, sure) for text, sure in found] == [(True, True)] * (
        "MEANT" in CASES[case]
    )
