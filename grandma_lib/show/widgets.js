// Shows the model's HTML. A click on an element with `data-click` sends that attribute to Python.

function bringIntoView(box) {
  const focus = [...box.querySelectorAll(".grandma-focus")];
  const target = box.querySelector(".differs") ?? focus[0];
  if (!target) return;
  const outer = box.getBoundingClientRect();
  const inner = target.getBoundingClientRect();
  const bottom = (focus.at(-1) ?? target).getBoundingClientRect().bottom;
  if (inner.left < outer.left || inner.right > outer.right) {
    box.scrollLeft += inner.left - outer.left - outer.width / 2;
  }
  if (inner.top < outer.top || bottom > outer.bottom) {
    const spare = Math.max(0, outer.height - (bottom - inner.top));
    box.scrollTop += inner.top - outer.top - spare / 2;
  }
}

function render({ model, el }) {
  const boxes = () => [...el.querySelectorAll(".grandma-scroll")];
  let clicked = null;

  function draw() {
    const scrolls = boxes().map((box) => [box.scrollLeft, box.scrollTop]);
    const hadFocus = el.contains(document.activeElement);
    el.innerHTML = model.get("value");
    boxes().forEach((box, i) => {
      if (clicked && scrolls[i]) box.scrollTo(...scrolls[i]); // stay where the user is working
      else bringIntoView(box);
    });
    if (hadFocus && clicked) {
      el.querySelector(`[data-click="${CSS.escape(clicked)}"]`)?.focus({ preventScroll: true });
    }
    clicked = null;
  }

  el.addEventListener("click", (event) => {
    clicked = event.target.closest("[data-click]")?.dataset.click;
    if (clicked) model.send(clicked);
  });
  el.addEventListener("focusout", (event) => {
    if (event.relatedTarget && !el.contains(event.relatedTarget)) clicked = null;
  });
  model.on("change:value", draw);
  draw();
}

export default { render };
