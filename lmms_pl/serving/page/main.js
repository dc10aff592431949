import "./choosing.js";
import "./downloads.js";
import { restore } from "./composer.js";
import { showView } from "./views.js";

restore().finally(showView);
