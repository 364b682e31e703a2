import "./detection.test";
import "./lineEditor.test";
import "./mentions.test";
import "./panel.test";
import "./profile.test";
import "./projectFiles.test";
import "./selection.test";
import "./traceback.test";
