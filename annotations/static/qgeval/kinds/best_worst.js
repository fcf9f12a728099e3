// Says at once when the best and the worst contradict each other. The server checks it again.

function check() {
  for (const rows of document.querySelectorAll("main .best-worst")) {
    const [best, worst] = [...rows.querySelectorAll(".scale")].map((row) => row.querySelector(":checked")?.value);
    const isDecided = best && worst && best !== "x" && worst !== "x";
    const agrees = best === "0" ? worst === "0" : worst !== "0" && worst !== best;
    rows.querySelector(".scale:last-child input").setCustomValidity(isDecided && !agrees ? rows.dataset.problem : "");
  }
}

document.addEventListener("input", check);
document.addEventListener("screenshown", check);
check();
