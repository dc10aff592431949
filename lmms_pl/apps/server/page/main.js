import "./choosing.js";
import "./downloads.js";
import { restore } from "./composer.js";
import { showLanguage } from "./language.js";
import { showView } from "./views.js";

showLanguage();
restore().finally(showView);
